#include "graph/bridges.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <tuple>
#include <vector>

#include "distance/strips.hpp"
#include "graph/edge_costs.hpp"

namespace fasthclust {
namespace {

constexpr Edge no_bridge{no_id, no_id, infinity};
constexpr Index band = 32;
constexpr Index strip = 1024;
constexpr Index least_mean_size_for_boxes = 12;  // of a component; below it, vector code on all pairs is quicker

void keep_closer(Edge& best, const Edge& edge) {
  if (std::tie(edge.height, edge.b, edge.a) < std::tie(best.height, best.b, best.a)) best = edge;
}

// Of the distances from `rows` to `columns`, whose rows lie a strip apart.
Edge closest_in_block(std::span<const Id> rows, std::span<const Id> columns, const double* distances) {
  // Which is the least cannot be foreseen, so the loop does not branch on it.
  double least = infinity;
  Index place = 0;
  for (Index r = 0; r < std::ssize(rows); ++r) {
    for (Index c = 0; c < std::ssize(columns); ++c) {
      const double distance = distances[r * strip + c];
      if (std::isnan(distance)) throw BadPair(columns[c], rows[r], distance);
      place = std::max(place, Index{distance < least} * (r * strip + c));
      least = std::min(least, distance);
    }
  }
  const Edge edge{columns[place % strip], rows[place / strip], least};
  return {edge.a, edge.b, usable_cost(edge)};
}

}  // namespace

Bridges::Bridges(const Components& components, const Dissimilarities& source, Team& team)
    : components_(components), source_(source), team_(team) {
  if (BoxForest::suits(source) && source.size() > least_mean_size_for_boxes * components.count()) {
    forest_.emplace(components, source.embedding().value(), team);
  } else {
    columns_ = columns_in_strips(source, components.members(), team);
  }
}

void Bridges::append_to(Edges& edges, Index first, Index last) const {
  const Index before = std::ssize(edges);
  edges.resize(before + pair_count(last) - pair_count(first), no_bridge);
  Edge* bridges = edges.data() + before;
  if (!forest_) return search_all_pairs(first, last, bridges);
  team_.for_each(last - first, [&](Index k, int) {
    const auto own = static_cast<Id>(first + k);
    for (Id other = 0; other < own; ++other) {
      Edge& bridge = bridges[pair_count(own) - pair_count(first) + other] = forest_->closest_pair(own, other);
      bridge.height = usable_cost({bridge.a, bridge.b, source_.pair(bridge.a, bridge.b)});
    }
  });
}

// Measures each observation against all those of the earlier components.
void Bridges::search_all_pairs(Index first, Index last, Edge* bridges) const {
  const std::span<const Id> ids = components_.members();
  const Index start = components_.start(first);
  std::mutex mutex;
  team_.for_ranges(components_.start(last) - start, band, [&](Index begin, Index end, int) {
    const Index top = start + begin;
    const Index bottom = start + end;
    const Index width = components_.start(components_.of(ids[bottom - 1]));
    std::vector<double> block(band * strip);
    std::vector<std::pair<Index, Edge>> found;
    for (Index left = 0; left < width; left += strip) {
      team_.checkpoint();
      const Index right = std::min(left + strip, width);
      columns_->distances(ids.subspan(top, bottom - top), left, right, block.data(), strip);
      found.clear();
      for (Id own = components_.of(ids[top]); own <= components_.of(ids[bottom - 1]); ++own) {
        const Index r = std::max(top, components_.start(own));
        const auto rows = ids.subspan(r, std::min(bottom, components_.start(own + 1)) - r);
        for (Id other = components_.of(ids[left]); other < own && components_.start(other) < right; ++other) {
          const Index c = std::max(left, components_.start(other));
          const auto columns = ids.subspan(c, std::min(right, components_.start(other + 1)) - c);
          found.emplace_back(pair_count(own) - pair_count(first) + other,
                             closest_in_block(rows, columns, &block[(r - top) * strip + c - left]));
        }
      }
      const std::scoped_lock lock(mutex);
      for (const auto& [place, edge] : found) keep_closer(bridges[place], edge);
    }
  });
  for (Edge& edge : std::span(bridges, pair_count(last) - pair_count(first))) {
    edge = {std::min(edge.a, edge.b), std::max(edge.a, edge.b), edge.height};
  }
}

}  // namespace fasthclust
