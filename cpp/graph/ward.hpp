#pragma once

#include "graph/edges.hpp"
#include "graph/means.hpp"
#include "graph/near_bridges.hpp"

namespace fasthclust {

// Ward linkage along edges. With `joins` it goes on among the components without constraint, by measuring all their
// pairs. The merges come in order, each with the cluster of the lower observation as `a`. `nanoseconds` is the rough
// time of one distance.
Merges ward_along_edges(Index size, Edges edges, Means& means, double nanoseconds, bool joins, Team& team);

// The same along the edges and the bridges between the components. It may throw TooFewBridgesNear.
Merges ward_along_edges(Index size, const Edges& edges, WardBridges& bridges, Means& means, Team& team);

}  // namespace fasthclust
