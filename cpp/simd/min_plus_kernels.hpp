// Matrix products in which minimum takes the place of addition, and addition that of multiplication.
#pragma once

#include "support/types.hpp"

namespace fasthclust {

// out(i, j) = min(out(i, j), left(i, k) + right(k, j)) over all k, for values that are finite or +infinity.
struct MinPlusProduct {
  const double* left;  // left(i, k) is left[i * left_stride + k * left_step]
  Index left_stride;
  Index left_step;
  const double* right;
  Index right_stride;
  double* out;
  Index out_stride;
  Index rows;
  Index depth;
  Index columns;
};

struct MinPlusKernels {
  // right(k, j) is right[k * right_stride + j].
  void (*multiply)(const MinPlusProduct&);
  // right(k, j) is right[j * right_stride + k], and `left_step` is 1.
  void (*multiply_transposed)(const MinPlusProduct&);
};

}  // namespace fasthclust
