#pragma once

#include "simd/distance_kernels.hpp"
#include "support/types.hpp"

namespace fasthclust {

// A bootstrap replicate is a metric with weights, which say how often each feature is drawn. The terms are the same in
// all replicates, so each SIMD lane takes its own. Weights, sums and distances have one column for each replicate.
struct ResamplingKernel {
  static constexpr Index replicates = 32;

  // Features in one call, so that their weights stay in the nearest cache.
  static constexpr Index most_features = 96;

  Index sums;  // for each pair

  // Adds `features` terms to the sums of `count` pairs: `row` with each of the rows that start at `others`.
  void (*add)(const PointSet& points, const double* row, const double* others, Index count, Index features,
              const double* weights, double* sums);

  // Turns the sums of such pairs into distances, which may start at or before the sums. An angle without gaps sums only
  // products, and needs `moments`: the sums of the values and of their squares, for the row and then for each other.
  void (*finish)(const PointSet& points, Index count, const double* sums, const double* moments, double* distances);
};

struct ResamplingKernels {
  // Without `has_gaps`, no value is NaN. Of the flag formulas only Jaccard's is known. Null functions for the unknown.
  ResamplingKernel (*choose)(Formula formula, bool has_gaps);
};

}  // namespace fasthclust
