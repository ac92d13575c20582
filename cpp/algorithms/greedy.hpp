// Always merge the closest pair. Each slot remembers a neighbour among the higher slots. The two versions differ
// in when they look again, and so in how ties fall.
#pragma once

#include "formulas/ties.hpp"
#include "matrix/rows.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Keeps stale distances as lower bounds, and rescans only the least (Müllner 2011). Ties fall as in SciPy.
// If it may not choose, it looks out for ties between slots, and leaves those within a slot's row to `rows`.
Merges lazy_greedy(Rows& rows, OnTie on_tie);

// Rescans a slot as soon as its neighbour merges (Anderberg 1973). Ties fall as in R.
Merges eager_greedy(Rows& rows);

}  // namespace fasthclust
