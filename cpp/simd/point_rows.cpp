#include "simd/point_rows.hpp"

#include "simd/dispatch.hpp"
#include "simd/distance_kernels.hpp"

namespace fasthclust {

void write_coordinates(const PointRows& rows, Index row, Index from, Index to, double* out) {
  static const auto widen = kernels<DistanceKernels>().widen;
  widen(rows, row, from, to, out);
}

}  // namespace fasthclust
