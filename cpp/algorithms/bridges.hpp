#pragma once

#include <optional>

#include "distance/checked_view.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The edges that complete `forest`, a part of the minimum spanning tree, and all that could take their place, from one
// streaming pass over the pairs. Empty if over `most_ties` pairs tie. Each thread needs memory for the square of the
// number of components.
std::optional<Merges> find_bridges(const CheckedView& view, const Merges& forest, Index most_ties, Team& team);

}  // namespace fasthclust
