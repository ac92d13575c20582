#include "graph/bridges.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <vector>

#include "distance/strips.hpp"
#include "graph/edge_costs.hpp"

namespace fasthclust {
namespace {

constexpr Edge no_bridge{no_id, no_id, infinity};
constexpr Index band = 32;
constexpr Index strip = 1024;
constexpr Index least_mean_size_for_boxes = 12;  // of a component; below it, vector code on all pairs is quicker

// For each column of a block of distances, the least and the first row that has it. NaN counts as the least.
struct ColumnMinima {
  std::array<double, strip> least;
  std::array<double, strip> rows;  // as doubles, so that the loop vectorises

  void find(const double* block, Index height, Index width) {
    std::copy_n(block, width, least.begin());
    std::fill_n(rows.begin(), width, 0);
    for (Index r = 1; r < height; ++r) {
      for (Index c = 0; c < width; ++c) {
        const double distance = block[r * strip + c];
        const double row = distance >= (std::isnan(least[c]) ? distance : least[c]) ? 0 : static_cast<double>(r);
        const double lesser = distance < least[c] ? distance : least[c];
        rows[c] = rows[c] > row ? rows[c] : row;
        least[c] = std::isnan(distance) ? distance : lesser;
      }
    }
  }

  // Among the columns [begin, end).
  Edge closest(std::span<const Id> row_ids, const Id* column_ids, Index begin, Index end) const {
    Edge best = no_bridge;
    for (Index c = begin; c < end; ++c) {
      const Edge edge{column_ids[c], row_ids[static_cast<Index>(rows[c])], least[c]};
      if (c == begin || (!(edge.height > best.height) && (std::isnan(edge.height) || is_closer(edge, best))))
        best = edge;
    }
    return {best.a, best.b, usable_cost(best)};
  }
};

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
    ColumnMinima minima{};
    std::vector<std::pair<Index, Edge>> found;
    for (Index left = 0; left < width; left += strip) {
      team_.checkpoint();
      const Index right = std::min(left + strip, width);
      columns_->distances(ids.subspan(top, bottom - top), left, right, block.data(), strip);
      found.clear();
      for (Id own = components_.of(ids[top]); own <= components_.of(ids[bottom - 1]); ++own) {
        const Index r = std::max(top, components_.start(own));
        const auto rows = ids.subspan(r, std::min(bottom, components_.start(own + 1)) - r);
        minima.find(&block[(r - top) * strip], std::ssize(rows), right - left);
        for (Id other = components_.of(ids[left]); other < own && components_.start(other) < right; ++other) {
          const Index from = std::max(left, components_.start(other)) - left;
          const Index to = std::min(right, components_.start(other + 1)) - left;
          found.emplace_back(pair_count(own) - pair_count(first) + other, minima.closest(rows, &ids[left], from, to));
        }
      }
      const std::scoped_lock lock(mutex);
      for (const auto& [place, edge] : found)
        if (is_closer(edge, bridges[place])) bridges[place] = edge;
    }
  });
  for (Edge& edge : std::span(bridges, pair_count(last) - pair_count(first))) {
    edge = {std::min(edge.a, edge.b), std::max(edge.a, edge.b), edge.height};
  }
}

}  // namespace fasthclust
