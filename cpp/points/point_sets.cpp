#include "points/point_sets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "formulas/ties.hpp"

namespace fasthclust {
namespace {

constexpr Index width = PointBlocks::width;
constexpr Index most_features = KdView::most_features;

// The rule under which Centroids keeps the centres, and the terms of the bound, that the linkage needs.
Update bounding_rule(Update linkage) {
  if (linkage == Update::complete) return Update::average;
  return linkage == Update::average ? Update::linear_centroid : Update::linear_median;
}

}  // namespace

BoundedByCentroids::BoundedByCentroids(const Embedding& points, std::span<const Id> rows, std::span<const Id> copies,
                                       Update rule, Team& team)
    : Centroids(points, rows, copies, bounding_rule(rule), team), linkage_(rule), team_(team) {}

Reach BoundedByCentroids::reach(Id x, double limit) const {
  return Centroids::reach(x, linkage_ == Update::complete ? limit : limit * limit);
}

double BoundedByCentroids::bound_from(double closed_form) const {
  return (1 - rounding) * (linkage_ == Update::complete ? closed_form : std::sqrt(std::max(closed_form, 0.0)));
}

Index PointSets::offset_of(Index point) const { return point / width * width * (features() + 1) + point % width; }

void PointSets::append(Set& set, const double* point, Index stride, double weight) const {
  const Index offset = offset_of(set.count);
  const bool new_block = set.count++ % width == 0;
  if (new_block) set.values.resize(offset + width * (features() + 1));
  for (Index k = 0; k < features(); ++k) {
    std::fill_n(&set.values[offset + k * width], new_block ? width : 1, point[k * stride]);
  }
  set.values[offset + features() * width] = weight;
}

void PointSets::merge(Id gone, Id kept) {
  for (const Id x : {gone, kept}) {
    Set& set = sets_[x];
    if (set.count == 0) append(set, center(x), 1, 1);
    const double share = share_of(linkage_, size(x), size(x == gone ? kept : gone));
    for (Index i = 0; linkage_ != Update::complete && i < set.count; ++i) {
      set.values[offset_of(i) + features() * width] *= share;
    }
  }
  Set small = std::exchange(sets_[gone], {});
  if (small.count > sets_[kept].count) std::swap(small, sets_[kept]);
  for (Index i = 0; i < small.count; ++i) {
    const double* point = &small.values[offset_of(i)];
    append(sets_[kept], point, width, point[features() * width]);
  }
  Centroids::merge(gone, kept);
}

double PointSets::distance(Id a, Id b, double limit) const {
  if (std::pair(sets_[a].count, a) > std::pair(sets_[b].count, b)) std::swap(a, b);
  if (sets_[b].count == 0) {
    const double square = Centroids::distance(a, b, limit);
    return linkage_ == Update::complete ? square : std::sqrt(square);
  }
  std::array<double, (most_features + 1) * width> lone;  // NOLINT(*-member-init): only the first lane is read
  const auto alone = [&](Id x) {
    for (Index k = 0; k < features(); ++k) lone[k * width] = center(x)[k];
    lone[features() * width] = 1;
    return PointBlocks{lone.data(), 1};
  };
  const PointBlocks few = sets_[a].count > 0 ? PointBlocks{sets_[a].values.data(), sets_[a].count} : alone(a);
  const PointBlocks many{sets_[b].values.data(), sets_[b].count};
  if (linkage_ == Update::complete) {
    const bool worth_pruning = few.count > 4 && few.count * many.count > 600;
    if (!worth_pruning) return kernels_.greatest_square(few, many, features(), limit);
    return diameter_across(few, many, center(b), limit);
  }
  // Distance is convex, so the mean distance to one cluster's centre is a lower bound, and a much closer one than
  // sqrt(D).
  if (few.count >= 4 && limit < infinity) {
    for (const auto& [x, others] : {std::pair(b, few), std::pair(a, many)}) {
      const double bound =
          kernels_.mean_distance(alone(x), others, features()) * (1 - rounding) - rounding_of_center(x);
      if (bound > limit) return bound;
    }
  }
  constexpr Index between_checkpoints = 8 * width;
  double mean = 0;
  for (Index i = 0; i < few.count; i += between_checkpoints) {
    team_.checkpoint();
    const PointBlocks part{few.values + offset_of(i), std::min(between_checkpoints, few.count - i)};
    mean += kernels_.mean_distance(part, many, features());
  }
  return mean;
}

// Two scans find a pair (p, q) that is far apart. By the triangle inequality through its midpoint, only the points
// that are far from that midpoint can do better, and they are few.
double PointSets::diameter_across(PointBlocks a, PointBlocks b, const double* b_center, double limit) const {
  using Point = std::array<double, most_features>;
  Buffer<double> a_squares(round_up(a.count, width));
  Buffer<double> b_squares(round_up(b.count, width));
  const auto farthest = [&](const double* from, PointBlocks points, Buffer<double>& squares, Point& found) {
    const Index place = kernels_.squares_from(from, points, features(), squares.data());
    for (Index k = 0; k < features(); ++k) found[k] = points.values[offset_of(place) + k * width];
    return squares[place];
  };
  Point p{};
  Point q{};
  farthest(b_center, a, a_squares, p);
  const double known = farthest(p.data(), b, b_squares, q);
  if (known > limit) return known;

  Point middle{};
  for (Index k = 0; k < features(); ++k) middle[k] = (p[k] + q[k]) / 2;
  const double a_radius = std::sqrt(farthest(middle.data(), a, a_squares, p));
  const double b_radius = std::sqrt(farthest(middle.data(), b, b_squares, q));
  const auto outskirts = [&](PointBlocks points, const Buffer<double>& squares, double other_radius) {
    const double least = std::max(0.0, std::sqrt(known) * (1 - rounding) - other_radius * (1 + rounding));
    Set set;
    for (Index i = 0; i < points.count; ++i) {
      if (squares[i] >= least * least) append(set, points.values + offset_of(i), width, 0);
    }
    return set;
  };
  const Set far_a = outskirts(a, a_squares, b_radius);
  const Set far_b = outskirts(b, b_squares, a_radius);
  double greatest = known;
  for (Index i = 0; i < far_a.count && greatest <= limit; i += width) {
    team_.checkpoint();
    const PointBlocks part{&far_a.values[offset_of(i)], std::min(width, far_a.count - i)};
    greatest =
        std::max(greatest, kernels_.greatest_square(part, {far_b.values.data(), far_b.count}, features(), limit));
  }
  return greatest;
}

}  // namespace fasthclust
