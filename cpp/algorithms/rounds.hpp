#pragma once

#include "spaces/neighborhood.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Merges, in each round, all the clusters that are each other's nearest neighbours (de Rham 1980), for a reducible
// linkage. Stops when at most `target` clusters are left, or when a space that cannot search knows no more.
// The result is not sorted.
//
// Where one hub is everybody's neighbour, a round merges a single pair and leaves all the others in doubt. So rounds
// that merge little look only at the clusters with the least lower bounds, which makes this the greedy algorithm.
Merges reciprocal_rounds(Neighborhood& space, Index target, Team& team);

}  // namespace fasthclust
