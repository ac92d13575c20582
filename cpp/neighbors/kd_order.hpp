#pragma once

#include <span>

#include "support/team.hpp"

namespace fasthclust {

// Sorts `ids`, which are rows of `points`, so that each aligned run of 16, 32, 64, ... is a cell of a k-d tree.
// Splitting by count keeps the depth logarithmic on any data, and lets the tree do without pointers.
void sort_into_kd_order(const double* points, Index features, std::span<Id> ids, Team& team);

}  // namespace fasthclust
