// Clusters as lists of observations, for any dissimilarities. Unrolling Lance and Williams's updates gives each
// linkage directly: the least, the greatest or a weighted mean of the pairs across two clusters. Ward's follows
// from the mean S of the squares, since S - v - v' is the D of centroids.hpp whether or not points exist.
#pragma once

#include <span>
#include <vector>

#include "spaces/clusters.hpp"
#include "spaces/reader.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

class Members final : public Clusters {
 public:
  // `rule` is single, complete, average, weighted or linear_ward.
  Members(const Reader& reader, Update rule);

  Update rule() const override { return rule_; }
  Index count() const override { return std::ssize(next_); }
  double size(Id x) const override { return sizes_[x]; }
  double distance(Id a, Id b, double limit) const override;
  void merge(Id gone, Id kept, double height) override;

  // Makes merges that were found elsewhere, and that name their clusters by any member.
  void replay(const Merges& merges);

  Index live_count() const;

  // A cluster's list starts at the observation that names it, and ends with no_id. Its weights add up to 1.
  Id next(Id observation) const { return next_[observation]; }
  double weight(Id observation) const { return weights_[observation]; }
  bool is_live(Id x) const { return sizes_[x] > 0; }

  // The dissimilarity of two clusters from the least, greatest or mean of their pairs.
  double from_pairs(Id a, Id b, double value) const {
    if (rule_ != Update::linear_ward) return value;
    return 2 * (sizes_[a] * sizes_[b]) / (sizes_[a] + sizes_[b]) * (value - (spreads_[a] + spreads_[b]));
  }

 private:
  const Reader& reader_;
  Update rule_;
  std::vector<Id> next_;
  std::vector<double> weights_;
  std::vector<double> sizes_;
  std::vector<double> spreads_;
};

}  // namespace fasthclust
