#pragma once

#include "distance/checked_view.hpp"
#include "neighbors/neighborhood.hpp"

namespace fasthclust {

// Each observation's few nearest under any dissimilarity, from one streaming pass over all the pairs. It knows only
// what follows from those: a search finds no more than a recall.
class NearestGraph final : public Neighborhood {
 public:
  NearestGraph(const CheckedView& view, Index length, Team& team);

  void search(std::span<const Id> batch) override;
  void within(Id x, double limit, std::vector<Neighbor>& found) override;

 private:
  std::span<const Neighbor> list_of(Id x) const { return {&lists_[x * length_], &lists_[x * length_] + length_}; }

  Index length_;            // with a last entry that serves only as the floor
  Buffer<Neighbor> lists_;  // each sorted
};

}  // namespace fasthclust
