#pragma once

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {

// The same tree with children swapped so that the dissimilarities of neighbouring leaves have the least sum.
// The root keeps the order of its children. Throws BadPair, and TooLarge unless 4 to 8 n^2 bytes fit.
Hierarchy optimal_leaf_order(const Hierarchy& tree, const Dissimilarities& dissimilarities, Team& team);

}  // namespace fasthclust
