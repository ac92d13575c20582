#include "validation/resampled_ranks.hpp"

#include <numeric>
#include <vector>

#include "distance/table_points.hpp"

namespace fasthclust {

PointMetric resampled_spearman(const Id* levels, Index rows, Index features, std::span<const Id> draw, Team& team) {
  const Index size = std::ssize(draw);
  const auto write_ranks = [&](Index i, double* ranks) {
    const Id* row = levels + i * features;
    std::vector<Id> below(features + 1);  // how many drawn values lie below each level
    for (const Id feature : draw) ++below[row[feature] + 1];
    std::partial_sum(below.begin(), below.end(), below.begin());
    double squares = 0;
    for (Index k = 0; k < size; ++k) {
      const Id level = row[draw[k]];
      ranks[k] = static_cast<double>(below[level] - (size - below[level + 1]));
      squares += ranks[k] * ranks[k];
    }
    ranks[size] = squares;
  };
  return PointMetric(parts_from_rows(Formula::rank_dot, {.size = rows, .features = size}, size + 1, team, write_ranks));
}

}  // namespace fasthclust
