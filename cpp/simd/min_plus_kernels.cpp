// A term that is counted twice leaves a minimum as it was. So a ragged edge needs no mask: its last vector or tile
// steps back and overlaps the one before.
#include "simd/min_plus_kernels.hpp"

#include "simd/vector.hpp"

namespace fasthclust {
namespace {

constexpr int tile_rows = 4;
constexpr int tile_width = compiled_set == InstructionSet::avx512 ? 4 : 2;  // what the registers hold

template <class T>
T least(T a, T b) {
  return a < b ? a : b;
}

void multiply_scalars(const MinPlusProduct& p, Index right_k, Index right_j) {
  for (Index i = 0; i < p.rows; ++i) {
    for (Index k = 0; k < p.depth; ++k) {
      const double left = p.left[i * p.left_stride + k * p.left_step];
      double* out = p.out + i * p.out_stride;
      for (Index j = 0; j < p.columns; ++j) out[j] = least(out[j], left + p.right[k * right_k + j * right_j]);
    }
  }
}

// Each lane has its own column.
template <int Rows, int Vectors>
void outer_tile(const MinPlusProduct& p, Index i, Index j, Index first, Index last) {
  double* out = p.out + i * p.out_stride + j;
  Doubles best[Rows][Vectors];
  for (int r = 0; r < Rows; ++r) {
    for (int v = 0; v < Vectors; ++v) best[r][v] = Doubles::load_unaligned(out + r * p.out_stride + v * double_lanes);
  }
  for (Index k = first; k < last; ++k) {
    Doubles right[Vectors];
    for (int v = 0; v < Vectors; ++v) {
      right[v] = Doubles::load_unaligned(p.right + k * p.right_stride + j + v * double_lanes);
    }
    for (int r = 0; r < Rows; ++r) {
      const Doubles left(p.left[(i + r) * p.left_stride + k * p.left_step]);
      for (int v = 0; v < Vectors; ++v) best[r][v] = xsimd::min(best[r][v], left + right[v]);
    }
  }
  for (int r = 0; r < Rows; ++r) {
    for (int v = 0; v < Vectors; ++v) best[r][v].store_unaligned(out + r * p.out_stride + v * double_lanes);
  }
}

template <int Vectors>
void multiply_by_tiles(const MinPlusProduct p) {
  constexpr Index width = Vectors * double_lanes;
  // As many rows of `right` as the prefetcher follows.
  const Index panel = p.rows < tile_rows ? 8 : 32;
  for (Index first = 0; first < p.depth; first += panel) {
    const Index last = least(first + panel, p.depth);
    for (Index start = 0; start < p.columns; start += width) {
      const Index j = least(start, p.columns - width);
      Index i = 0;
      for (; i + tile_rows <= p.rows; i += tile_rows) outer_tile<tile_rows, Vectors>(p, i, j, first, last);
      for (; i < p.rows; ++i) outer_tile<1, Vectors>(p, i, j, first, last);
    }
  }
}

void multiply(const MinPlusProduct& p) {
  if (p.columns >= tile_width * double_lanes) return multiply_by_tiles<tile_width>(p);
  if (p.columns >= double_lanes) return multiply_by_tiles<1>(p);
  multiply_scalars(p, p.right_stride, 1);
}

// Each lane has its own k.
template <int Rows, int Columns>
void inner_tile(const MinPlusProduct& p, Index i, Index j) {
  Doubles best[Rows][Columns];
  for (int r = 0; r < Rows; ++r) {
    for (int c = 0; c < Columns; ++c) best[r][c] = Doubles(p.out[(i + r) * p.out_stride + j + c]);
  }
  for (Index start = 0; start < p.depth; start += double_lanes) {
    const Index k = least(start, p.depth - double_lanes);
    Doubles right[Columns];
    for (int c = 0; c < Columns; ++c) right[c] = Doubles::load_unaligned(p.right + (j + c) * p.right_stride + k);
    for (int r = 0; r < Rows; ++r) {
      const Doubles left = Doubles::load_unaligned(p.left + (i + r) * p.left_stride + k);
      for (int c = 0; c < Columns; ++c) best[r][c] = xsimd::min(best[r][c], left + right[c]);
    }
  }
  for (int r = 0; r < Rows; ++r) {
    for (int c = 0; c < Columns; ++c) p.out[(i + r) * p.out_stride + j + c] = xsimd::reduce_min(best[r][c]);
  }
}

template <int Columns>
void multiply_transposed_by_tiles(const MinPlusProduct p) {
  for (Index start = 0; start < p.columns; start += Columns) {
    const Index j = least(start, p.columns - Columns);
    Index i = 0;
    for (; i + tile_rows <= p.rows; i += tile_rows) inner_tile<tile_rows, Columns>(p, i, j);
    for (; i < p.rows; ++i) inner_tile<1, Columns>(p, i, j);
  }
}

void multiply_transposed(const MinPlusProduct& p) {
  if (p.depth < double_lanes) return multiply_scalars(p, 1, p.right_stride);
  if (p.columns >= tile_width) return multiply_transposed_by_tiles<tile_width>(p);
  multiply_transposed_by_tiles<1>(p);
}

}  // namespace

template <>
const MinPlusKernels& kernel_table<MinPlusKernels, compiled_set>() {
  static constexpr MinPlusKernels table{multiply, multiply_transposed};
  return table;
}

}  // namespace fasthclust
