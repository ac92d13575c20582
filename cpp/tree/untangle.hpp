// Swapping children so that two trees list their leaves in nearly the same order.
#pragma once

#include <span>
#include <utility>

#include "support/team.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {

// Swaps children so that the one whose leaves have the lower mean target comes first. Of all orders that the tree
// allows, this has the least sum of squared differences between the positions and the targets.
void rotate_towards(Hierarchy& tree, std::span<const Index> targets);

// Lowers the sum of |position in first - position in second|^power over the leaves, and never raises it. Leaf i of
// `first` is leaf `partners[i]` of `second`. The search is a heuristic, and gives the same result on every run.
std::pair<Hierarchy, Hierarchy> untangle(const Hierarchy& first, const Hierarchy& second,
                                         std::span<const Index> partners, double power, bool first_is_fixed,
                                         Team& team);

}  // namespace fasthclust
