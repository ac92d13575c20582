// Splits clusters into balls, within each of which 8 bits can tell near neighbours apart. Most data needs one ball.
#pragma once

#include <span>
#include <vector>

#include "points/centroids.hpp"

namespace fasthclust {

// Reorders `ids`, and returns the run of each ball.
std::vector<std::span<Id>> partition_into_balls(const Centroids& centroids, std::span<Id> ids, Team& team);

}  // namespace fasthclust
