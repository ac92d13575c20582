#pragma once

#include <functional>
#include <optional>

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
    std::optional<Embedding::Form> form = std::nullopt;
    // NOLINTNEXTLINE(readability-redundant-member-init)
    Buffer<double> embedded{};  // the points of `form`, if they are not those that the kernel reads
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
