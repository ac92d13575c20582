#pragma once

#include "matrix/rows.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Follows nearest neighbours until two clusters choose each other (Murtagh 1983). For a reducible linkage such a
// pair is a merge of the greedy tree, whenever it is found. Ties fall as in SciPy. The result is not sorted.
//
// The slot `fence`, if there is one, never merges. A chain that runs into it stays as it is, and becomes part of it.
Merges nearest_neighbor_chain(Rows& rows, Id fence = no_id);

}  // namespace fasthclust
