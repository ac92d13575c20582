#pragma once

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

// Writes every pair of `source` to a condensed matrix, without applying its exponent. Progress is reported from 0
// up to `share_of_job`, or not at all if that is 0.
void pairwise(const Dissimilarities& source, double* condensed, Team& team, double share_of_job = 0);

}  // namespace fasthclust
