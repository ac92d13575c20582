// Clusters each district on its own, as far as that provably agrees with the whole tree. The proof rests on each
// observation's fence: its least dissimilarity to any other district.
#pragma once

#include "algorithms/districts.hpp"
#include "formulas/lance_williams.hpp"
#include "formulas/ties.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// `rule` is in its linear form, and not single linkage. `view` may square, and does nothing else. Parts come before
// their whole, and under a rule that is not reducible the merges are the first of the tree, in order.
Merges merge_within(const Districts& districts, const CheckedView& view, Update rule, OnTie on_tie, Team& team);

}  // namespace fasthclust
