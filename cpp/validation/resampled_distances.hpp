// Distances under many bootstrap samples of the features at once, for metrics that are built from sums over features.
#pragma once

#include <cstdint>
#include <vector>

#include "simd/resampling_kernels.hpp"
#include "support/buffer.hpp"
#include "support/team.hpp"

namespace fasthclust {

// Canberra is R's, and Jaccard takes values of 0 and 1.
enum class SummedMetric : std::uint8_t {
  euclidean,
  sqeuclidean,
  cityblock,
  cosine,
  correlation,
  chebyshev,
  canberra,
  braycurtis,
  hamming,
  jaccard
};

// The observations, in the forms whose products give the sums that a metric needs. NaN is missing, as in R's `dist`.
// Sums of squares cancel unless, for a correlation, each row is roughly centred.
struct ResampledTable {
  ResampledTable(const double* values, Index rows, Index features, SummedMetric metric);

  // Bytes that one `ResampledDistances` takes.
  double workspace_bytes() const;
  bool is_angular() const { return metric == SummedMetric::cosine || metric == SummedMetric::correlation; }

  Index rows;
  Index features;
  SummedMetric metric;
  bool has_missing;
  bool has_divisors;            // whether each distance is a ratio of two sums
  std::vector<double> values;   // with 0 for missing, if the metric is angular
  std::vector<double> squares;  // if the metric is angular
  std::vector<double> present;  // 1 or 0; a single row of ones if nothing is missing
};

// One thread's workspace.
class ResampledDistances {
 public:
  static constexpr Index replicates = ResamplingKernels::replicates;

  explicit ResampledDistances(const ResampledTable& table);

  // Takes up to `replicates` rows of `size` feature numbers.
  void resample(const Id* draws, Index count, Index size, const Team& team);

  // Writes one replicate's condensed distances, and says whether all are defined.
  bool read(Index replicate, double* distances);

 private:
  using Term = ResamplingKernels::Term;

  void sum_pairs(Term term, const std::vector<double>& first, const std::vector<double>& second, Index layer,
                 const Team& team);
  void sum_rows(const std::vector<double>& values, double* sums);
  void finish_differences();
  void finish_complete_angles();
  void finish_incomplete_angles();
  double* layer(Index number) { return &sums_[number * layer_size_]; }

  const ResampledTable& table_;
  double size_ = 0;
  Index layer_size_;
  Buffer<double> weights_;  // features x replicates
  Buffer<double> sums_;     // layers x pairs x replicates; the distances end up in layer 0
};

}  // namespace fasthclust
