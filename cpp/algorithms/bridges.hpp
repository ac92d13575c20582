#pragma once

#include "spaces/reader.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The edges that complete `forest`, a part of the minimum spanning tree, from one streaming pass over all the pairs.
// Each thread needs memory for the square of the number of components.
Merges find_bridges(const Reader& reader, const Merges& forest, Team& team);

}  // namespace fasthclust
