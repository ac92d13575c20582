// Spearman's distance over a bootstrap sample of the features, without sorting again.
#pragma once

#include <span>

#include "distance/point_metric.hpp"

namespace fasthclust {

// `levels` is a rows x features table that numbers the distinct values of each row in order, from 0.
PointMetric resampled_spearman(const Id* levels, Index rows, Index features, std::span<const Id> draw, Team& team);

}  // namespace fasthclust
