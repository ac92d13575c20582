#pragma once

#include "formulas/lance_williams.hpp"
#include "graph/edges.hpp"

namespace fasthclust {

// Complete or average linkage along edges, as scikit-learn defines them: contracts the cheapest edge, and applies the
// rule only where that leaves two edges side by side. The merges come in order, and stop at the components.
Merges contract_edges(Index size, Edges edges, Update rule, Team& team);

}  // namespace fasthclust
