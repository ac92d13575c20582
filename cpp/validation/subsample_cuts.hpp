// The clusters of many subsamples of the observations, for consensus clustering.
#pragma once

#include "distance/stored_matrix.hpp"
#include "strategies/plan.hpp"
#include "support/team.hpp"

namespace fasthclust {

struct Subsamples {
  const Id* members;  // count x size, each row rising
  Index count;
  Index size;
};

// Cuts the tree of each subsample into 2 to `most_clusters` clusters, as R's cutree does, and numbers them from 0.
// `clusters` is count x (most_clusters - 1) x size.
void cut_subsamples(const StoredMatrix& whole, const Subsamples& subsamples, const Options& options,
                    Index most_clusters, Id* clusters, Team& team);

}  // namespace fasthclust
