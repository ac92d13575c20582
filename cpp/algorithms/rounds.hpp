#pragma once

#include <functional>

#include "neighbors/point_space.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

struct RoundsMade {
  Merges merges;         // not sorted, with the space's ids and distances
  bool met_tie = false;  // whether any of them had a rival
};

// Merges, in each round, all the clusters that are each other's nearest neighbours (de Rham 1980), for a reducible
// linkage. It makes no merge whose dissimilarity is above `height`, and none of a cluster that `is_held`. It stops when
// the space is ready to contract.
//
// Where one hub is everybody's neighbour, a round merges a single pair and leaves all the others in doubt. So rounds
// that merge little look only at the clusters with the least lower bounds, which makes this the greedy algorithm.
RoundsMade reciprocal_rounds(PointSpace& space, double height, bool stops_at_a_tie,
                             const std::function<bool(Id)>& is_held, Team& team);

}  // namespace fasthclust
