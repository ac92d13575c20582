// The peers' single linkage, from a graph that holds every edge of every minimum spanning tree. No other pair takes
// part in their choices.
#pragma once

#include "support/team.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The n - 1 merges, sorted, as R makes them or else as SciPy does. For R, the graph may be that of
// the merges below some height.
Merges single_linkage_as(bool r, Index n, Merges edges, Team& team);

}  // namespace fasthclust
