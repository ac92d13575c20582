// Metrics by name, over a table of observations.
#pragma once

#include <algorithm>
#include <memory>
#include <string_view>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

// A row-major table without infinities, in memory that outlives the metric.
struct Observations {
  const double* values = nullptr;
  Index size = 0;
  Index features = 0;
  bool has_missing = false;         // as NaN
  const double* weights = nullptr;  // one per feature, not negative; required if values are missing
  // In place of `values`, a table of float32 or 8-bit numbers without weights or gaps. Only euclidean, sqeuclidean,
  // cosine and correlation read it.
  PointRows narrow = {};

  PointRows rows() const { return values != nullptr ? PointRows{values, Element::float64, features} : narrow; }
  const double* row(Index i) const { return values + i * features; }
  double weight(Index k) const { return weights != nullptr ? weights[k] : 1; }
};

struct MetricOptions {
  double power = 2;                // of minkowski
  const double* spread = nullptr;  // the variances of seuclidean, or the inverse covariance of mahalanobis
  bool has_ties = false;           // whether the last bit of a power or logarithm may decide the tree
  int exponent = 0;                // by which the caller has rescaled the distances
};

// `name` is one of SciPy's, "spearman", "bicor", "gower", "haversine" or "canberra_r". Throws std::invalid_argument for
// any other.
std::unique_ptr<Dissimilarities> make_metric(std::string_view name, const Observations& table,
                                             const MetricOptions& options, Team& team);

// Calls body(i) for each row, in tasks of a useful size.
template <class Body>
void for_each_row(const Observations& table, Team& team, const Body& body) {
  team.for_ranges(table.size, std::max(Index{1}, 16384 / table.features), [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) body(i);
  });
}

}  // namespace fasthclust
