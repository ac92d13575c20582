#pragma once

#include "neighbors/neighborhood.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The minimum spanning tree by Borůvka's algorithm: in each round, every component but the largest takes its shortest
// edge out. A space that cannot search gives the part of the tree that its shortlists prove. The result is not sorted.
Merges boruvka_spanning_tree(Neighborhood& space, Team& team);

}  // namespace fasthclust
