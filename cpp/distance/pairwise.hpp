#pragma once

#include <memory>
#include <vector>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

using Strips = std::vector<std::unique_ptr<Columns>>;

// All the observations, `width` to a strip. Laying them out in one piece would keep one thread, and Ctrl-C, waiting.
Strips columns_in_strips(const Dissimilarities& source, Index width, Team& team);

// Writes every pair of `source` to a condensed matrix, without applying its exponent. Progress is reported from 0
// up to `share_of_job`, or not at all if that is 0.
void pairwise(const Dissimilarities& source, double* condensed, Team& team, double share_of_job = 0);

}  // namespace fasthclust
