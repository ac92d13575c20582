// The one place that picks an algorithm and a space.
#pragma once

#include "distance/dissimilarities.hpp"
#include "options.hpp"
#include "support/team.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The n - 1 merges, in the order of the rows of the linkage matrix.
Merges cluster(const Dissimilarities& source, const Options& options, Team& team);

}  // namespace fasthclust
