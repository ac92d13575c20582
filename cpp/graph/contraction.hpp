#pragma once

#include <algorithm>

#include "formulas/lance_williams.hpp"
#include "graph/edges.hpp"

namespace fasthclust {

// The one cost of the edges that the two parts of a cluster have to a neighbour. The second is this share of its size.
inline double parallel_cost(Update rule, double first, double second, double share) {
  const double high = std::max(first, second);
  return rule == Update::complete ? high
                                  : std::clamp((1 - share) * first + share * second, std::min(first, second), high);
}

// Complete or average linkage along edges, as scikit-learn defines them: contracts the cheapest edge, and applies the
// rule only where that leaves two edges side by side. The merges come in order, and stop at the components.
Merges contract_edges(Index size, Edges edges, Update rule, Team& team);

}  // namespace fasthclust
