// Always merge the closest pair. Each slot remembers a neighbour among the higher slots. The two versions differ
// in when they look again, and so in how ties fall.
#pragma once

#include "spaces/rows.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Keeps stale distances as lower bounds, and rescans only the least (Müllner 2011). Ties fall as in SciPy.
Merges lazy_greedy(Rows& rows);

// Rescans a slot as soon as its neighbour merges (Anderberg 1973). Ties fall as in R.
Merges eager_greedy(Rows& rows);

}  // namespace fasthclust
