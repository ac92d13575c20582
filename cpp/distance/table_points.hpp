// The rows of a table as the points of a kernel.
#pragma once

#include <numeric>

#include "distance/metrics.hpp"
#include "distance/point_metric.hpp"
#include "support/resources.hpp"

namespace fasthclust {

inline PointMetric::Parts parts_in_place(Formula formula, const Observations& table) {
  const double total_weight = table.weights != nullptr
                                  ? std::accumulate(table.weights, table.weights + table.features, 0.0)
                                  : static_cast<double>(table.features);
  PointMetric::Parts parts{
      formula, {table.values, table.features, table.features, table.weights, total_weight}, table.size};
  parts.rows = table.narrow;
  return parts;
}

// Room for points of `stride` entries each.
inline PointMetric::Parts parts_with_storage(Formula formula, const Observations& table, Index stride) {
  PointMetric::Parts parts = parts_in_place(formula, table);
  require_memory(8.0 * static_cast<double>(table.size * stride));
  parts.storage = Buffer<double>(table.size * stride);
  parts.points.values = parts.storage.data();
  parts.points.stride = stride;
  parts.rows = {};
  return parts;
}

// Points of `stride` entries each, which write(i, out) makes from row i.
template <class Write>
PointMetric::Parts parts_from_rows(Formula formula, const Observations& table, Index stride, Team& team,
                                   const Write& write) {
  PointMetric::Parts parts = parts_with_storage(formula, table, stride);
  for_each_row(table, team, [&](Index i) { write(i, parts.storage.data() + i * stride); });
  return parts;
}

}  // namespace fasthclust
