#pragma once

#include "graph/edges.hpp"
#include "graph/means.hpp"

namespace fasthclust {

// Ward linkage along edges, and then among the components without constraint. The merges come in order, each with the
// cluster of the lower observation as `a`. `nanoseconds` is the rough time of one distance.
Merges ward_along_edges(Index size, Edges edges, Means& means, double nanoseconds, Team& team);

}  // namespace fasthclust
