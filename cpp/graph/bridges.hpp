#pragma once

#include "distance/dissimilarities.hpp"
#include "graph/edges.hpp"

namespace fasthclust {

// The closest pair of observations for every two components, which is how scikit-learn completes a graph.
Edges closest_pairs_between(const Components& components, const Dissimilarities& source, Team& team);

}  // namespace fasthclust
