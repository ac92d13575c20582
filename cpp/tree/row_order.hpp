// The order of the rows of a linkage matrix, for merges that a fast path found in an order of its own.
#pragma once

#include "distance/dissimilarities.hpp"
#include "formulas/ties.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Rounding can leave a merge just below one of its parts. Sorting would then regroup three tied clusters, which under
// weighted linkage changes their weights. Lifts such merges, which must come after their parts.
void lift_above_parts(Merges& merges);

// An early look at some of the merges. Throws Tie if `order_close_heights` would be likely to, under SciPy's rules.
void require_few_close_heights(const Merges& merges);

// Puts sorted merges whose heights are within rounding in the peers' order. They must be disjoint, and the peers' bits
// known: `exact` heights, or those between two observations. R lists merges of equal bits by their lowest observation,
// but SciPy, for which we give up readily, as its own algorithm finds them. Where the order is unknown this throws Tie.
void order_close_heights(Merges& sorted, const Dissimilarities& source, bool exact, OnTie on_tie);

}  // namespace fasthclust
