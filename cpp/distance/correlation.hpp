// Cosine, Pearson and Spearman distances. A row with no direction, such as a constant one, gives NaN.
#pragma once

#include <memory>

#include "distance/metrics.hpp"
#include "distance/point_metric.hpp"

namespace fasthclust {

// One minus the cosine between rows, which are centred first if asked.
PointMetric::Parts angle(const Observations& table, bool centre, Team& team);

// For a table without gaps or weights.
PointMetric::Parts spearman(const Observations& table, Team& team);

// Spearman distances that rank each pair's common features afresh.
std::unique_ptr<Dissimilarities> partial_spearman(const Observations& table, Team& team);

// One minus the biweight midcorrelation.
PointMetric::Parts biweight(const Observations& table, Team& team);

}  // namespace fasthclust
