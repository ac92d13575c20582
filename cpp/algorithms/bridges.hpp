#pragma once

#include "distance/checked_view.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The edges that complete `forest`, a part of the minimum spanning tree, from one streaming pass over all the pairs.
// Each thread needs memory for the square of the number of components.
Merges find_bridges(const CheckedView& view, const Merges& forest, Team& team);

}  // namespace fasthclust
