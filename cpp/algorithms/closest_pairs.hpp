#pragma once

#include "neighbors/neighborhood.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The greedy algorithm on a space that can search, for linkages that are not reducible. A cluster answers only for
// those that existed when it last looked around, as a younger one answers for itself. So a stale distance is a lower
// bound on all that it answers for, and a hub that keeps growing sends nobody else searching.
Merges merge_closest_pairs(Neighborhood& space, Team& team);

}  // namespace fasthclust
