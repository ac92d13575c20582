#pragma once

#include "matrix/rows.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The minimum spanning tree, whose sorted edges are the merges of single linkage (Gower and Ross 1969). It grows
// from slot 0, as SciPy's does, and so keeps one row. The rows' rule must be Update::single.
Merges prim_spanning_tree(Rows& rows);

}  // namespace fasthclust
