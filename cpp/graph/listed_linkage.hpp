#pragma once

#include "formulas/lance_williams.hpp"
#include "graph/listed_pairs.hpp"

namespace fasthclust {

// The merges of single, complete, average or weighted linkage that lie below `pairs.absent()`, in order, in memory
// linear in the listed pairs (compare Loewenstein and others 2008). `edges` are those of the components to cluster.
Merges link_listed_pairs(const ListedPairs& pairs, Edges edges, Update rule, Team& team);

}  // namespace fasthclust
