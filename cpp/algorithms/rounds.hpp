#pragma once

#include "neighbors/point_space.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

struct RoundsMade {
  Merges merges;         // not sorted, with the space's ids and distances
  bool met_tie = false;  // whether any of them had a rival
};

// Merges, in each round, all the clusters that are each other's nearest neighbours (de Rham 1980), for a reducible
// linkage. It makes no merge whose dissimilarity is above `height`, and stops when the space is ready to contract.
//
// Where one hub is everybody's neighbour, a round merges a single pair and leaves all the others in doubt. So rounds
// that merge little look only at the clusters with the least lower bounds, which makes this the greedy algorithm.
RoundsMade reciprocal_rounds(PointSpace& space, double height, Team& team);

}  // namespace fasthclust
