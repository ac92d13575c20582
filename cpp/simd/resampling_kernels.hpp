#pragma once

#include <cstdint>

#include "support/types.hpp"

namespace fasthclust {

// Bootstrap replicates differ only in how often each feature is drawn, so each SIMD lane takes its own replicate.
struct ResamplingKernels {
  static constexpr Index replicates = 32;

  // But for a product, a term with a NaN counts as 0.
  enum class Term : std::uint8_t {
    product,
    squared_difference,
    absolute_difference,
    largest_difference,   // absolute, and with a maximum in the place of every sum
    relative_difference,  // Canberra's
    absolute_sum,
    unequal,
    either_nonzero,
  };

  // Features in one call, so that their weights stay in the nearest cache.
  static constexpr Index most_features = 96;

  // For k < count, adds the sum over f < features of term(row[f], others[k * stride + f]) * weights[f][r] to
  // sums[k][r]. Both `weights` and `sums` have `replicates` columns.
  void (*add_terms)(Term term, const double* row, const double* others, Index stride, Index count, Index features,
                    const double* weights, double* sums);
};

}  // namespace fasthclust
