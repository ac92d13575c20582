// Clusters as lists of observations, for any dissimilarities. Unrolling Lance and Williams's updates gives each
// linkage directly: the greatest or a weighted mean of the pairs across two clusters.
#pragma once

#include <span>
#include <vector>

#include "spaces/clusters.hpp"
#include "spaces/reader.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

class Members final : public Clusters {
 public:
  // `rule` is complete, average or weighted, or else nothing is merged.
  Members(const Reader& reader, Update rule);

  Update rule() const override { return rule_; }
  Index count() const override { return std::ssize(next_); }
  double size(Id x) const override { return sizes_[x]; }
  double distance(Id a, Id b, double limit) const override;
  void merge(Id gone, Id kept) override;

  // Makes merges that were found among points, and that name their clusters by any member. At height 0 the points
  // coincide, so one list stands for both clusters, and copies of a point cost nothing later.
  void replay(const Merges& merges, const Team& team);

  // A cluster's list starts at the observation that names it, and ends with no_id. Its weights add up to 1.
  Id next(Id observation) const { return next_[observation]; }
  double weight(Id observation) const { return weights_[observation]; }
  bool is_live(Id x) const { return sizes_[x] > 0; }

 private:
  const Reader& reader_;
  Update rule_;
  std::vector<Id> next_;
  std::vector<double> weights_;
  std::vector<double> sizes_;
};

}  // namespace fasthclust
