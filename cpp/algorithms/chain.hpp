#pragma once

#include "spaces/rows.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Follows nearest neighbours until two clusters choose each other (Murtagh 1983). For a reducible linkage such a
// pair is a merge of the greedy tree, whenever it is found. Ties fall as in SciPy. The result is not sorted.
Merges nearest_neighbor_chain(Rows& rows);

}  // namespace fasthclust
