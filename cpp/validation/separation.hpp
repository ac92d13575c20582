// Mean distances from each observation to whole clusters, for many partitions in one pass over the pairs.
#pragma once

#include <span>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

// Observations that every partition keeps together form a subcluster, and distances are summed once for each
// subcluster.
struct Partitions {
  std::span<const Id> subcluster_of;  // for each observation
  Index subclusters;
  Index count;
  const Id* cluster_of;  // count x subclusters, from 0, or `no_id` for a subcluster that belongs to no cluster
};

// Each array is partitions x observations.
struct Separation {
  double* within;   // the mean distance to the other members of its cluster, or 0 if there are none
  double* between;  // the least mean distance to another cluster, or infinity if there is none
  Id* neighbor;     // the first such cluster, or `no_id`
};

// Takes linear memory. Throws BadPair at a dissimilarity that is negative or not finite.
void measure_separation(const Dissimilarities& dissimilarities, const Partitions& partitions, const Separation& out,
                        Team& team);

}  // namespace fasthclust
