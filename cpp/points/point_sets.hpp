// Complete linkage, and average and weighted linkage on Euclidean distances. These need the clusters' points,
// but their centroids bound them (Yu et al., ParChain, VLDB 2022), in the terms of centroids.hpp:
//
//   sqrt(D) <= average <= sqrt(D + v + v') <= complete
//
// The dissimilarities of complete linkage are squared.
#pragma once

#include <vector>

#include "points/centroids.hpp"

namespace fasthclust {

class BoundedByCentroids : public Centroids {
 public:
  BoundedByCentroids(const Embedding& points, std::span<const Id> rows, std::span<const Id> copies, Update rule,
                     Team& team);

  Update rule() const final { return linkage_; }
  bool is_closed_form() const final { return false; }
  Reach reach(Id x, double limit) const final;
  double bound_from(double closed_form) const final;

 protected:
  Update linkage_;
  const Team& team_;
};

// For few features: each cluster holds a copy of its points.
class PointSets final : public BoundedByCentroids {
 public:
  using BoundedByCentroids::BoundedByCentroids;

  double distance(Id a, Id b, double limit) const override;
  void merge(Id gone, Id kept) override;

 private:
  // In the layout of PointBlocks. The set of a cluster of one point stays empty.
  struct Set {
    std::vector<double> values;
    Index count = 0;
  };

  Index offset_of(Index point) const;
  void append(Set& set, const double* point, Index stride, double weight) const;
  double diameter_across(PointBlocks a, PointBlocks b, const double* b_center, double limit) const;

  std::vector<Set> sets_ = std::vector<Set>(count());
};

}  // namespace fasthclust
