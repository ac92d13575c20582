#pragma once

#include "tree/merges.hpp"

namespace fasthclust {

// The linkage matrix of single linkage in which each row starts with the cluster that Prim's algorithm, from
// observation 0, reaches first. `merges` are the sorted edges of the minimum spanning tree, or of the path through the
// observations in Prim's order.
void write_linkage_in_prim_order(const Merges& merges, double* linkage);

}  // namespace fasthclust
