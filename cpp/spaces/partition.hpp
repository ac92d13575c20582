#pragma once

#include <span>
#include <vector>

#include "points/centroids.hpp"

namespace fasthclust {

// Reorders `ids` into runs of nearby centres, and returns the runs. Where the data has no such structure, they are
// arbitrary and long.
std::vector<std::span<Id>> partition_into_cells(const Centroids& centroids, std::span<Id> ids, Team& team);

}  // namespace fasthclust
