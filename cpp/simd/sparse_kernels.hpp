// The dense steps of a metric over sparse rows.
#pragma once

#include "support/types.hpp"

namespace fasthclust {

struct SparseKernels {
  static constexpr Index padding = 32;

  // `values` is aligned to a cache line, and both may go on to the next multiple of `padding`.
  void (*add_to_all)(double* values, Index count, double term);
  void (*take_roots)(double* values, Index count);
};

}  // namespace fasthclust
