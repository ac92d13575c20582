// The order of the rows of a linkage matrix, for merges that a fast path found in an order of its own.
#pragma once

#include "distance/dissimilarities.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Rounding can leave a merge just below one of its parts. Sorting would then regroup three tied clusters, which under
// weighted linkage changes their weights. Lifts such merges, which must come after their parts.
void lift_above_parts(Merges& merges);

// Throws Tie if two heights are within rounding. SciPy lists such merges as its own algorithm finds them.
void require_distinct_heights(const Merges& merges);

// R lists merges of equal height by their lowest observation. So sorted merges whose heights are within rounding
// can be put in R's order, if they are disjoint and R's bits are known: `exact` heights, or those between two
// observations. Otherwise this throws Tie.
void order_close_heights_like_r(Merges& sorted, const Dissimilarities& source, bool exact);

}  // namespace fasthclust
