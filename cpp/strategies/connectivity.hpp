// Linkage in which only clusters with an edge between them may merge, the cheapest first.
#pragma once

#include "distance/dissimilarities.hpp"
#include "formulas/lance_williams.hpp"
#include "graph/edges.hpp"

namespace fasthclust {

struct ConnectedTree {
  Merges merges;     // in order; on a path through the observations, `a` is on the side of the lower ones
  Index components;  // of the graph as it was given
};

// `rule` is single, complete, average or one of Ward's. With `bridge`, the closest pair of every two components becomes
// an edge. Otherwise the components are finished first, and then joined.
ConnectedTree link_along_edges(const Dissimilarities& source, const Entries& graph, Update rule, bool bridge,
                               Team& team);

}  // namespace fasthclust
