// Splits clusters into balls, within each of which 8 bits can tell near neighbours apart. Most data needs one ball.
#pragma once

#include <span>
#include <vector>

#include "points/centroids.hpp"

namespace fasthclust {

struct Ball {
  std::span<const Id> members;
  std::vector<double> middle;
  double typical_radius;
};

// Reorders `ids`, to which the balls refer.
std::vector<Ball> partition_into_balls(const Centroids& centroids, std::span<Id> ids, Team& team);

}  // namespace fasthclust
