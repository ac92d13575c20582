#pragma once

#include "spaces/neighborhood.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The greedy algorithm on a space that can search, for linkages that are not reducible. A cluster answers only for
// those that are no younger than itself. Later merges can then only raise its distance, so a stale one is a lower
// bound, and a hub that keeps growing sends nobody else searching.
Merges merge_closest_pairs(Neighborhood& space, Team& team);

}  // namespace fasthclust
