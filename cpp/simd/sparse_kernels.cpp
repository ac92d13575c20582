#include "simd/sparse_kernels.hpp"

#include "simd/vector.hpp"

namespace fasthclust {
namespace {

template <class Change>
void change_all(double* values, Index count, const Change& change) {
  for (Index first = 0; first < count; first += SparseKernels::padding) {
    FASTHCLUST_UNROLL for (Index k = 0; k < SparseKernels::padding; k += double_lanes) {
      change(Doubles::load_aligned(values + first + k)).store_aligned(values + first + k);
    }
  }
}

void add_to_all(double* values, Index count, double term) {
  change_all(values, count, [term](Doubles x) { return x + term; });
}

void take_roots(double* values, Index count) {
  change_all(values, count, [](Doubles x) { return xsimd::sqrt(x); });
}

}  // namespace

template <>
const SparseKernels& kernel_table<SparseKernels, compiled_set>() {
  static constexpr SparseKernels table{add_to_all, take_roots};
  return table;
}

}  // namespace fasthclust
