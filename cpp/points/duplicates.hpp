#pragma once

#include <vector>

#include "distance/dissimilarities.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Equal points would all choose the same neighbour, so each is indexed once.
struct DistinctPoints {
  std::vector<Id> rows;       // the first row of each distinct point
  std::vector<Id> copies;     // by row, for those in `rows`; empty if all are distinct
  std::vector<Id> next_copy;  // by row: the next row with the same point, or no_id; likewise

  Id copy_after(Id row) const { return next_copy.empty() ? no_id : next_copy[row]; }

  // Joins each point's copies to its first row, at height 0, in the order of the rows. That is R's order.
  Merges merges() const;
};

DistinctPoints find_distinct(const Embedding& points, Index n, Team& team);

}  // namespace fasthclust
