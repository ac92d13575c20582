// Distances under many bootstrap samples of the features at once, for metrics that are built from sums over features.
#pragma once

#include <string_view>
#include <vector>

#include "simd/resampling_kernels.hpp"
#include "support/buffer.hpp"
#include "support/team.hpp"

namespace fasthclust {

// The observations and their metric. NaN is missing, as in R's `dist`. Canberra is R's, and Jaccard takes values of 0
// and 1. Sums of squares cancel unless, for a correlation, each row is roughly centred.
struct ResampledTable {
  // Throws std::invalid_argument for a metric that is not built from sums.
  ResampledTable(const double* values, Index rows, Index features, std::string_view metric);

  // Bytes that one `ResampledDistances` takes.
  double workspace_bytes() const;

  Index rows;
  Index features;
  Formula formula;
  ResamplingKernel kernel{};
  std::vector<double> values;
  std::vector<double> powers;  // for an angle without gaps: each row, and then its squares
};

// One thread's workspace.
class ResampledDistances {
 public:
  static constexpr Index replicates = ResamplingKernel::replicates;

  explicit ResampledDistances(const ResampledTable& table);

  // Takes up to `replicates` rows of `size` feature numbers.
  void resample(const Id* draws, Index count, Index size, const Team& team);

  // Writes one replicate's condensed distances, and says whether all are defined.
  bool read(Index replicate, double* distances);

 private:
  void count_draws(const Id* draws, Index count, Index size);

  const ResampledTable& table_;
  Buffer<double> weights_;  // features x replicates
  Buffer<double> moments_;  // rows x 2 x replicates: the sums of the table's `powers`
  Buffer<double> sums_;     // pairs x sums x replicates; the distances, pairs x replicates, end up at its start
};

}  // namespace fasthclust
