#include "graph/box_forest.hpp"

#include <algorithm>
#include <utility>

namespace fasthclust {

BoxForest::BoxForest(const Components& components, const Embedding& points, Team& team)
    : team_(team),
      features_(points.features),
      ids_(components.members().begin(), components.members().end()),
      boxes_(components.count()) {
  points_.resize(ids_.size() * features_);
  for (const Id id : ids_) points.write_point(id, &points_[id * features_]);
  for (Index c = 0; c < components.count(); ++c) build(c, components.start(c), components.start(c + 1));
  for (Index i = 0; i < std::ssize(ids_); ++i) points.write_point(ids_[i], &points_[i * features_]);
}

Edge BoxForest::closest_pair(Id x, Id y) const {
  Edge best{no_id, no_id, infinity};
  search(std::min(x, y), std::max(x, y), best);
  return {std::min(best.a, best.b), std::max(best.a, best.b), best.height};
}

void BoxForest::build(Index place, Index begin, Index end) {
  team_.checkpoint();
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
  std::iter_swap(ids_.begin() + begin, std::min_element(ids_.begin() + begin, ids_.begin() + end));
  box.lowest = ids_[begin];
  if (box.high[widest] == box.low[widest]) box.end = begin + 1;  // The lowest of equal points will do.
  if (box.end - begin > 8) {
    const Index middle = (begin + end) / 2;
    std::ranges::nth_element(ids_.begin() + begin, ids_.begin() + middle, ids_.begin() + end, {},
                             [&](Id id) { return std::pair(points_[id * features_ + widest], id); });
    box.children = std::ssize(boxes_);
    boxes_.resize(boxes_.size() + 2);
    build(box.children, begin, middle);
    build(box.children + 1, middle, end);
  }
  boxes_[place] = box;
}

void BoxForest::search(Index earlier, Index later, Edge& best) const {
  const Box& x = boxes_[earlier];
  const Box& y = boxes_[later];
  const bool splits_later = y.end - y.begin >= x.end - x.begin;
  const Index children = (splits_later ? y : x).children;
  if (children == 0) return compare_points(x, y, best);
  team_.checkpoint();
  std::array<std::pair<Edge, Index>, 2> halves{};
  for (Index h = 0; h < 2; ++h) {
    const Box& half = boxes_[children + h];
    halves[h] = {splits_later ? bound(x, half) : bound(half, y), children + h};
  }
  if (is_closer(halves[1].first, halves[0].first)) std::swap(halves[0], halves[1]);
  for (const auto& [closest, half] : halves) {
    if (is_closer(closest, best)) search(splits_later ? earlier : half, splits_later ? half : later, best);
  }
}

// No pair between the boxes is closer than this.
Edge BoxForest::bound(const Box& earlier, const Box& later) const {
  double square = 0;
  for (Index k = 0; k < features_; ++k) {
    const double side = std::max({earlier.low[k] - later.high[k], later.low[k] - earlier.high[k], 0.0});
    square += side * side;
  }
  return {earlier.lowest, later.lowest, square};
}

void BoxForest::compare_points(const Box& earlier, const Box& later, Edge& best) const {
  for (Index i = earlier.begin; i < earlier.end; ++i) {
    for (Index j = later.begin; j < later.end; ++j) {
      double square = 0;
      for (Index k = 0; k < features_; ++k) {
        const double side = points_[i * features_ + k] - points_[j * features_ + k];
        square += side * side;
      }
      if (square <= best.height && is_closer({ids_[i], ids_[j], square}, best)) best = {ids_[i], ids_[j], square};
    }
  }
}

}  // namespace fasthclust
