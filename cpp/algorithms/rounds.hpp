#pragma once

#include "neighbors/neighborhood.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

struct RoundLimits {
  Index target = 1;            // stop with at most this many clusters left
  double size_cap = infinity;  // larger clusters wait until there is nothing else to do, and then the cap doubles
  double last_cap = infinity;  // stop when the cap passes this
};

// Merges, in each round, all the clusters that are each other's nearest neighbours (de Rham 1980), for a reducible
// linkage. A space that cannot search stops it when it knows no more. The result is not sorted.
//
// Where one hub is everybody's neighbour, a round merges a single pair and leaves all the others in doubt. So rounds
// that merge little look only at the clusters with the least lower bounds, which makes this the greedy algorithm.
Merges reciprocal_rounds(Neighborhood& space, const RoundLimits& limits, Team& team);

}  // namespace fasthclust
