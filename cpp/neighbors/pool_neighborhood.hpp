#pragma once

#include "distance/stored_matrix.hpp"
#include "matrix/contracted_matrix.hpp"
#include "matrix/row_pool.hpp"
#include "neighbors/neighborhood.hpp"

namespace fasthclust {

// Reads whole rows of a contracted matrix, which is stored if it has at most `most_stored` clusters.
class PoolNeighborhood final : public Neighborhood {
 public:
  PoolNeighborhood(const Dissimilarities& source, Members members, Index most_stored, Team& team);

  void search(std::span<const Id> batch) override;
  void within(Id x, double limit, std::vector<Neighbor>& found) override;
  void merge(std::span<const Merge> merges) override;

  // The pool, and the id of the cluster in each of its slots.
  RowPool& pool() { return pool_; }
  std::span<const Id> ids() const { return members_.ids(); }

 private:
  Members members_;
  ContractedMatrix contracted_;
  Buffer<double> values_;
  StoredMatrix stored_;
  CheckedView view_;
  RowPool pool_;
  std::vector<Id> slots_;  // by id
  std::vector<Neighbor> found_;
};

}  // namespace fasthclust
