// How often the branches of a tree recur in trees of resampled features.
#pragma once

#include <vector>

#include "strategies/plan.hpp"
#include "support/team.hpp"
#include "tree/hierarchy.hpp"
#include "validation/resampled_distances.hpp"

namespace fasthclust {

// Each replicate's features, by number.
struct Draws {
  const Id* features;  // replicates x size
  Index replicates;
  Index size;
};

// For each row of `tree`, the replicates that have a branch with the same leaves. A replicate with an undefined
// distance has no tree, so the count of the root is the number of usable replicates.
std::vector<Index> count_branches(const Hierarchy& tree, const ResampledTable& table, const Draws& draws,
                                  const Options& options, Team& team);

}  // namespace fasthclust
