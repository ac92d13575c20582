// How often subsamples put two observations into one cluster (Monti et al. 2003, Machine Learning 52:91).
#pragma once

#include <cstdint>
#include <vector>

#include "support/team.hpp"

namespace fasthclust {

// Each observation's cluster in each subsample, or a negative number if it was not drawn.
struct Memberships {
  const std::int16_t* clusters;  // observations x subsamples
  Index observations;
  Index subsamples;
};

// Writes the condensed matrix of the shares, among the subsamples that hold both. Without any, the share is 0.
void consensus_pairs(const Memberships& memberships, double* shares, Team& team);

struct ConsensusHistogram {
  std::vector<Index> counts;  // entry s has the shares above (s - 1) / steps and up to s / steps
  double sum = 0;
};

ConsensusHistogram consensus_histogram(const Memberships& memberships, Index steps, Team& team);

}  // namespace fasthclust
