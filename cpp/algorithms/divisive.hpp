// Divisive analysis (DIANA): Kaufman and Rousseeuw, Finding Groups in Data, 1990, chapter 6.
#pragma once

#include <vector>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

struct Division {
  std::vector<Id> order;  // the leaves from left to right
  Merges merges;          // the splits read backwards, each at the diameter of its cluster
};

// Gives R's tree, ties included. Takes linear memory, and reads one row of a cluster for each observation that
// leaves it. Throws BadPair at a dissimilarity that is negative or not finite.
Division divide(const Dissimilarities& dissimilarities, Team& team);

}  // namespace fasthclust
