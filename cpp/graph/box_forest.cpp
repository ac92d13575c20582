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
  search(std::max(x, y), std::min(x, y), best);
  return best;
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
  if (box.high[widest] == box.low[widest]) box.end = begin + 1;  // One of equal points will do.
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

void BoxForest::search(Index x, Index y, Edge& best) const {
  if (boxes_[x].end - boxes_[x].begin < boxes_[y].end - boxes_[y].begin) std::swap(x, y);
  const Box& larger = boxes_[x];
  if (larger.children == 0) return compare_points(larger, boxes_[y], best);
  team_.checkpoint();
  std::array<std::pair<double, Index>, 2> halves{};
  for (Index h = 0; h < 2; ++h) halves[h] = {gap(boxes_[larger.children + h], boxes_[y]), larger.children + h};
  if (halves[1] < halves[0]) std::swap(halves[0], halves[1]);
  for (const auto& [bound, half] : halves) {
    if (bound < best.height) search(half, y, best);
  }
}

double BoxForest::gap(const Box& x, const Box& y) const {
  double square = 0;
  for (Index k = 0; k < features_; ++k) {
    const double side = std::max({x.low[k] - y.high[k], y.low[k] - x.high[k], 0.0});
    square += side * side;
  }
  return square;
}

void BoxForest::compare_points(const Box& x, const Box& y, Edge& best) const {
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

}  // namespace fasthclust
