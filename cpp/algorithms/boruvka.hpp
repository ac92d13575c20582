#pragma once

#include "neighbors/neighborhood.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

struct SpanningForest {
  Merges edges;           // not sorted
  Merges rivals;          // if asked for: the other edges that were within rounding of a chosen one
  bool too_tied = false;  // whether it stopped because those were too many
};

// The minimum spanning tree by Borůvka's algorithm: in each round, every component but the largest takes its shortest
// edge out, unless that is longer than `height`. A space that cannot search gives the part of the tree that it proves.
//
// If `most_rivals` is not 0, the edges and their rivals hold all the edges of all minimum spanning trees.
SpanningForest boruvka(Neighborhood& space, double height, Index most_rivals, Team& team);

}  // namespace fasthclust
