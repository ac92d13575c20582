// A few orthonormal axes along which the data varies most. The sketch of a point is its coordinates on them, and
// last the length of the rest. Two sketches are never farther apart than their points.
#pragma once

#include <span>
#include <vector>

#include "neighbors/center_sample.hpp"

namespace fasthclust {

class PrincipalAxes {
 public:
  static constexpr Index widest = 64;

  // There are none unless sketches would rule out most pairs.
  PrincipalAxes(const CenterSample& sample, Index points, Team& team);

  // Of a sketch: a multiple of 16, and 0 without axes.
  Index width() const { return width_; }

  // `square` is that of the point's distance from the middle.
  void write_sketch(const double* point, const double* middle, double square, double* out) const;

  // Orders clusters as the leaves of a k-d tree on the leading axes, so that a panel holds near ones.
  // `unit` brings a typical length near 1.
  void arrange(const Centroids& centroids, const double* middle, double unit, std::span<Id> ids, Team& team) const;

 private:
  void iterate(const CenterSample& sample, Team& team);
  bool rules_out_most(const CenterSample& sample) const;

  Index features_;
  Index width_;
  std::vector<double> matrix_;  // a row for each feature, a column for each axis, and a last column of zeros
};

}  // namespace fasthclust
