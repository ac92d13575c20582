// Clusters as lists of observations, for any dissimilarities. Unrolling Lance and Williams's updates gives each
// linkage directly: the greatest or a weighted mean of the pairs across two clusters.
#pragma once

#include <span>
#include <vector>

#include "distance/checked_view.hpp"
#include "spaces/clusters.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

class Members final : public Clusters {
 public:
  // The clusters after `merges`, which name them by any member. If those at height 0 join copies of one point, one list
  // stands for both clusters, and copies cost nothing later.
  Members(const CheckedView& view, Update rule, const Merges& merges, bool zero_joins_copies);

  Update rule() const { return rule_; }
  Index count() const override { return std::ssize(next_); }
  double size(Id x) const override { return sizes_[x]; }

  // For complete, average and weighted linkage, and for any between two observations.
  double distance(Id a, Id b, double limit) const override;

  // A cluster's list starts at the observation that names it, and ends with no_id. Its weights add up to 1.
  Id next(Id observation) const { return next_[observation]; }
  double weight(Id observation) const { return weights_[observation]; }
  bool is_live(Id x) const { return sizes_[x] > 0; }

 private:
  const CheckedView& view_;
  Update rule_;
  std::vector<Id> next_;
  std::vector<double> weights_;
  std::vector<double> sizes_;
};

}  // namespace fasthclust
