// Scans and updates of rows of dissimilarities.
#pragma once

#include "formulas/lance_williams.hpp"
#include "support/types.hpp"

namespace fasthclust {

struct Least {
  double value;
  Index position;
};

struct RowKernels {
  // Rows that come with `sizes` have a multiple of this many entries. Those of size 0 are dead and hold anything.
  static constexpr Index padding = 8;

  // The first of the least live entries from `begin` on, or infinity. Without `sizes` all are live.
  Least (*least)(const double* row, const double* sizes, Index begin, Index end);

  // The first live entry from `begin` on that is at most `limit`, or the position `end`.
  Least (*first_within)(const double* row, const double* sizes, double limit, Index begin, Index end);

  void (*update)(Update rule, const Join& join, const double* lower, const double* higher, const double* sizes,
                 Index count, double* out);

  // Lists the positions at which row < max(ceilings, least_ceiling), and returns how many there are.
  Index (*below)(const double* row, const double* ceilings, double least_ceiling, Index count, Id* positions);

  // Reduces the values into the results, entry by entry.
  void (*reduce)(Update rule, const double* values, double weight, Index count, double* results);

  // Whether each value is zero or lies in [low, high].
  bool (*within)(const double* values, Index count, double low, double high);

  // Copies what lies above the diagonal to below it. `size` is a multiple of the padding.
  void (*mirror)(double* square, Index size, Index stride);

  // out = values * scale, or the square of that.
  void (*transform)(const double* values, Index count, double scale, bool square, double* out);

  void (*widen)(const float* values, Index count, double* out);
};

}  // namespace fasthclust
