// Complete, average and weighted linkage on Euclidean distances in few dimensions. These need the clusters' points,
// but their centroids bound them (Yu et al., ParChain, VLDB 2022), in the terms of centroids.hpp:
//
//   sqrt(D) <= average <= sqrt(D + v + v') <= complete
//
// The dissimilarities of complete linkage are squared.
#pragma once

#include <vector>

#include "points/centroids.hpp"

namespace fasthclust {

class PointSets final : public Centroids {
 public:
  static constexpr Index most_features = 15;

  PointSets(const Embedding& points, std::span<const Id> rows, std::span<const Id> copies, Update rule, Team& team);

  Update rule() const override { return linkage_; }
  double distance(Id a, Id b, double limit) const override;
  void merge(Id gone, Id kept) override;
  Reach reach(Id x, double limit) const override;
  Index searches_worth_sharing() const override { return 4; }

 private:
  // In the layout of PointBlocks. The set of a cluster of one point stays empty.
  struct Set {
    std::vector<double> values;
    Index count = 0;
  };

  Index offset_of(Index point) const;
  void append(Set& set, const double* point, Index stride, double weight) const;
  double diameter_across(PointBlocks a, PointBlocks b, const double* b_center, double limit) const;

  Update linkage_;
  const Team& team_;
  std::vector<Set> sets_;
};

}  // namespace fasthclust
