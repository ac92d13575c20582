// A few axes along which the data varies most. The sketch of a code is its coordinates on them, and last the length
// of the rest. Two sketches make no wider an angle than the bytes of their codes.
#pragma once

#include <span>
#include <vector>

#include "neighbors/center_sample.hpp"
#include "neighbors/codes.hpp"

namespace fasthclust {

class PrincipalAxes {
 public:
  static constexpr Index widest = 64;

  // There are none unless sketches would rule out most pairs.
  PrincipalAxes(const CenterSample& sample, Index points, Team& team);

  // Of a sketch: a multiple of 16, and 0 without axes.
  Index width() const { return width_; }

  // The sketch has length 1.
  void write_sketch(const CodeTable& table, Index place, double* out) const;

  // Orders clusters as the leaves of a k-d tree on the leading axes, so that a panel holds near ones.
  // `unit` brings a typical length near 1.
  void arrange(const Centroids& centroids, std::span<const double> middle, double unit, std::span<Id> ids,
               Team& team) const;

 private:
  void round_axes(std::span<const double> matrix);
  void write_products(const CodeTable& table, Index place, double* out) const;

  Index features_;
  Index width_;
  CodeTable axes_;     // in bytes, and last one of zeros
  double shrink_ = 1;  // makes sure that the coordinates of a vector are not longer than it is
};

}  // namespace fasthclust
