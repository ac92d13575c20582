// Cosine, Pearson and Spearman distances. A row with no direction, such as a constant one, gives NaN.
#pragma once

#include <cstdint>
#include <memory>

#include "distance/metrics.hpp"
#include "distance/point_metric.hpp"

namespace fasthclust {

enum class Centring : std::uint8_t { none, mean, ranks };

// One minus the cosine between centred rows. `ranks` needs a table without gaps.
PointMetric::Parts angle(const Observations& table, Centring centring, Team& team);

// Spearman distances that rank each pair's common features afresh.
std::unique_ptr<Dissimilarities> partial_spearman(const Observations& table, Team& team);

}  // namespace fasthclust
