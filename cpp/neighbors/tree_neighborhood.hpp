#pragma once

#include "neighbors/kd_tree.hpp"
#include "neighbors/neighborhood.hpp"

namespace fasthclust {

// Asks a k-d tree every time.
class TreeNeighborhood final : public Neighborhood {
 public:
  TreeNeighborhood(Centroids& centroids, Team& team);

  void restrict(const Scope& scope) override;
  void search(std::span<const Id> batch) override;
  void within(Id x, double limit, std::vector<Neighbor>& found) override;
  void merge(std::span<const Merge> merges) override;
  void resize(Id x) override;

  // From now on, only clusters of a higher rank than x count as its neighbours. It refers to `ranks`.
  void look_upwards(std::span<const Id> ranks) { ranks_ = ranks; }

  // For centroid and median linkage: appends the clusters of lower rank to which x is about as near as their ceiling,
  // or nearer.
  void set_ceiling(Id x, double ceiling) { tree_.set_squared_radius(x, ceiling); }
  void under_ceiling(Id x, std::vector<Neighbor>& found) const;

 private:
  template <class Take>
  void probe(Id x, const Reach& reach, const Take& take) const;
  bool is_above(Id x, Id other) const { return ranks_.empty() || ranks_[other] > ranks_[x]; }
  void search(Id x);

  Centroids& centroids_;
  Team& team_;
  KdTree tree_;
  std::span<const Id> ranks_;
};

}  // namespace fasthclust
