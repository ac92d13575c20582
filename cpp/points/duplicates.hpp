#pragma once

#include <vector>

#include "distance/dissimilarities.hpp"
#include "formulas/ties.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

struct DistinctPoints {
  std::vector<Id> rows;    // the first row of each distinct point
  std::vector<Id> copies;  // by row, for those in `rows`; empty if all are distinct
  Merges merges;           // join the other rows to them, at height 0
};

// Equal points would all choose the same neighbour, and so merge one at a time.
DistinctPoints collapse_duplicates(const Embedding& points, Index n, OnTie on_tie, Team& team);

}  // namespace fasthclust
