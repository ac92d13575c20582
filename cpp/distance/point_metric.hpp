#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "distance/dissimilarities.hpp"
#include "simd/distance_kernels.hpp"
#include "support/buffer.hpp"
#include "support/team.hpp"

namespace fasthclust {

using PairFunction = std::function<double(Id, Id)>;

// A metric that a SIMD kernel computes from rows.
class PointMetric final : public Dissimilarities {
 public:
  struct Parts {
    Formula formula;
    PointSet points;
    Index size;
    int exponent = 0;
    // NOLINTNEXTLINE(readability-redundant-member-init): it lets an initialiser list leave this out.
    Buffer<double> storage{};        // what `points` refers to, unless that is the caller's table
    PairFunction careful = nullptr;  // asked, if given, where the kernel answers NaN
    double careful_cost = 0;         // if that is for many pairs
    std::optional<Embedding::Form> form = std::nullopt;
    // The points of `form`, if they are not those that the kernel reads. If `points` has no values, the kernel reads
    // these too, as they are written out a few at a time.
    PointRows rows = {};
    // NOLINTNEXTLINE(readability-redundant-member-init)
    std::vector<RowScale> scales{};                         // what `rows` refers to
    std::unique_ptr<KnownPowers[]> known_powers = nullptr;  // what `points` refers to
  };

  explicit PointMetric(Parts parts);

  Index size() const override { return parts_.size; }
  double pair(Id i, Id j) const override;
  std::unique_ptr<Columns> columns(std::span<const Id> ids) const override;
  Index bytes_per_column() const override { return parts_.points.stride * Index{sizeof(double)}; }
  double cost() const override;
  int exponent() const override { return parts_.exponent; }
  std::optional<Embedding> embedding() const override;

  // Patches read the points in place. That pays if they are so long that a packed copy would not stay in the cache.
  bool suits_patches() const;
  void measure(const Patch& patch, const Team& team) const;

 private:
  class Panels;

  // The points for one call of the kernel on this thread. Unless they are read in place, `write(values)`
  // writes out the `count` that it needs, of `stride` entries each.
  template <class Write>
  PointSet at_hand(Index count, Index stride, const Write& write) const;

  Parts parts_;
  DistanceKernel kernel_;
};

// A metric that is computed pair by pair.
class FunctionMetric final : public Dissimilarities {
 public:
  FunctionMetric(PairFunction function, Index size, double cost, int exponent = 0)
      : function_(std::move(function)), size_(size), cost_(cost), exponent_(exponent) {}

  Index size() const override { return size_; }
  double pair(Id i, Id j) const override { return function_(i, j); }
  std::unique_ptr<Columns> columns(std::span<const Id> ids) const override;
  double cost() const override { return cost_; }
  int exponent() const override { return exponent_; }

 private:
  PairFunction function_;
  Index size_;
  double cost_;
  int exponent_;
};

}  // namespace fasthclust
