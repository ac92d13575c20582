#include "graph/bridges.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <tuple>
#include <vector>

#include "distance/strips.hpp"
#include "graph/edge_costs.hpp"

namespace fasthclust {
namespace {

constexpr Edge no_bridge{no_id, no_id, infinity};

// A k-d tree for each component, in which two are searched at once (Gray and Moore 2001).
class BoxForest {
 public:
  static constexpr Index most_features = 8;

  BoxForest(const Components& components, const Embedding& points, Team& team)
      : features_(points.features),
        ids_(components.members().begin(), components.members().end()),
        boxes_(components.count()) {
    points_.resize(ids_.size() * features_);
    for (const Id id : ids_) points.write_point(id, &points_[id * features_]);
    for (Index c = 0; c < components.count(); ++c) build(c, components.start(c), components.start(c + 1), team);
    for (Index i = 0; i < std::ssize(ids_); ++i) points.write_point(ids_[i], &points_[i * features_]);
  }

  // Lowers `best` to the closest pair between two boxes. Box c is all of component c. The height is a square.
  void search(Index x, Index y, Edge& best, const Team& team) const {
    if (boxes_[x].end - boxes_[x].begin < boxes_[y].end - boxes_[y].begin) std::swap(x, y);
    const Box& larger = boxes_[x];
    if (larger.children == 0) return compare_points(larger, boxes_[y], best);
    team.checkpoint();
    std::array<std::pair<double, Index>, 2> halves{};
    for (Index h = 0; h < 2; ++h) halves[h] = {gap(boxes_[larger.children + h], boxes_[y]), larger.children + h};
    if (halves[1] < halves[0]) std::swap(halves[0], halves[1]);
    for (const auto& [bound, half] : halves) {
      if (bound < best.height) search(half, y, best, team);
    }
  }

 private:
  struct Box {
    std::array<double, most_features> low{};
    std::array<double, most_features> high{};
    Index begin = 0;
    Index end = 0;
    Index children = 0;  // the first of two, or 0
  };

  void build(Index place, Index begin, Index end, const Team& team) {
    team.checkpoint();
    Box box{.begin = begin, .end = end};
    Index widest = 0;
    for (Index k = 0; k < features_; ++k) {
      box.low[k] = infinity;
      box.high[k] = -infinity;
      for (Index i = begin; i < end; ++i) {
        box.low[k] = std::min(box.low[k], points_[ids_[i] * features_ + k]);
        box.high[k] = std::max(box.high[k], points_[ids_[i] * features_ + k]);
      }
      if (box.high[k] - box.low[k] > box.high[widest] - box.low[widest]) widest = k;
    }
    if (box.high[widest] == box.low[widest]) box.end = begin + 1;  // One of equal points will do.
    if (box.end - begin > 8) {
      const Index middle = (begin + end) / 2;
      std::ranges::nth_element(ids_.begin() + begin, ids_.begin() + middle, ids_.begin() + end, {},
                               [&](Id id) { return std::pair(points_[id * features_ + widest], id); });
      box.children = std::ssize(boxes_);
      boxes_.resize(boxes_.size() + 2);
      build(box.children, begin, middle, team);
      build(box.children + 1, middle, end, team);
    }
    boxes_[place] = box;
  }

  double gap(const Box& x, const Box& y) const {
    double square = 0;
    for (Index k = 0; k < features_; ++k) {
      const double side = std::max({x.low[k] - y.high[k], y.low[k] - x.high[k], 0.0});
      square += side * side;
    }
    return square;
  }

  void compare_points(const Box& x, const Box& y, Edge& best) const {
    for (Index i = x.begin; i < x.end; ++i) {
      for (Index j = y.begin; j < y.end; ++j) {
        double square = 0;
        for (Index k = 0; k < features_; ++k) {
          const double side = points_[i * features_ + k] - points_[j * features_ + k];
          square += side * side;
        }
        if (square < best.height) best = {std::min(ids_[i], ids_[j]), std::max(ids_[i], ids_[j]), square};
      }
    }
  }

  Index features_;
  std::vector<Id> ids_;
  std::vector<double> points_;  // by observation while the trees are built, and then in the order of `ids_`
  std::vector<Box> boxes_;
};

void keep_closer(Edge& best, const Edge& edge) {
  if (std::tie(edge.height, edge.b, edge.a) < std::tie(best.height, best.b, best.a)) best = edge;
}

// Measures each observation against all those of the earlier components.
void search_all_pairs(const Components& components, const Dissimilarities& source, Edges& bridges, Team& team) {
  constexpr Index band = 32;
  constexpr Index strip = 1024;
  const std::span<const Id> ids = components.members();
  const auto columns = columns_in_strips(source, ids, team);
  std::mutex mutex;
  team.for_ranges(std::ssize(ids), band, [&](Index top, Index bottom, int) {
    const Index width = components.start(components.of(ids[bottom - 1]));
    std::vector<double> block(band * strip);
    for (Index left = 0; left < width; left += strip) {
      team.checkpoint();
      const Index right = std::min(left + strip, width);
      columns->distances(ids.subspan(top, bottom - top), left, right, block.data(), strip);
      std::vector<std::pair<Index, Edge>> found;
      for (Index r = top; r < bottom; ++r) {
        const double* row = block.data() + (r - top) * strip;
        const Id own = components.of(ids[r]);
        for (Id other = components.of(ids[left]); other < own && components.start(other) < right; ++other) {
          Edge best = no_bridge;
          for (Index c = std::max(left, components.start(other)); c < std::min(right, components.start(other + 1));
               ++c) {
            if (!(row[c - left] >= best.height)) best = {ids[c], ids[r], usable_cost({ids[c], ids[r], row[c - left]})};
          }
          if (best.a == no_id) throw BadPair(ids[std::max(left, components.start(other))], ids[r], infinity);
          found.emplace_back(pair_count(own) + other, best);
        }
      }
      const std::scoped_lock lock(mutex);
      for (const auto& [place, edge] : found) keep_closer(bridges[place], edge);
    }
  });
  for (Edge& edge : bridges) edge = {std::min(edge.a, edge.b), std::max(edge.a, edge.b), edge.height};
}

}  // namespace

Edges closest_pairs_between(const Components& components, const Dissimilarities& source, Team& team) {
  Edges bridges(pair_count(components.count()), no_bridge);
  const auto points = source.embedding();
  if (!points || points->features > BoxForest::most_features) {
    search_all_pairs(components, source, bridges, team);
    return bridges;
  }
  const BoxForest forest(components, *points, team);
  team.for_each(components.count(), [&](Index c, int) {
    for (Index other = 0; other < c; ++other) forest.search(c, other, bridges[pair_count(c) + other], team);
  });
  return bridges;
}

}  // namespace fasthclust
