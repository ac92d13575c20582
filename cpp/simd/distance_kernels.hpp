// Distances between rows of a table, with one pair in each SIMD lane and the features added in order.
#pragma once

#include <cstdint>

#include "formulas/flag_counts.hpp"
#include "simd/point_rows.hpp"
#include "support/types.hpp"

namespace fasthclust {

// What a kernel computes. The comments say what the rows must hold, if not the data as it is.
enum class Formula : std::uint8_t {
  euclidean,
  sqeuclidean,
  seuclidean,
  mahalanobis,  // in SciPy's order of operations
  cityblock,
  chebyshev,
  minkowski,        // NaN where a power leaves the range of float64
  minkowski_libm,   // the same, slower, with the bits of the C library's pow
  minkowski_whole,  // those bits, where the data and the power are whole numbers and no term reaches 2^53
  canberra,
  canberra_r,  // leaves out 0/0 terms as if they were missing
  braycurtis,
  hamming,
  gower,      // values from 0 to 1, or whole numbers for categories; -1 and 0 for a flag whose absence means nothing
  haversine,  // latitude and longitude, and after them the cosine of the latitude
  jensenshannon,       // probabilities
  jensenshannon_libm,  // likewise, with the C library's logarithms, as SciPy has them
  unit_dot,            // unit vectors
  rank_dot,            // centred whole ranks, and after the features the sum of their squares
  partial_cosine,      // unit vectors with gaps; NaN where digits would be lost
  partial_pearson,     // the same, centred
  flags,               // 0 and 1
  yule_flags,          // likewise
  packed_flags,        // 64 flags to an entry, and after the features the number that are set
};

// Results of the C library's pow, in slots by the hash of the base. Data with few values asks for the same few.
struct KnownPowers {
  static constexpr int bits = 12;
  struct Entry {
    double base;  // An empty slot holds 0, whose power is 0.
    double power;
  };
  Entry entries[1 << bits];
  bool is_learning;  // whether new results fill empty slots, which only one thread may do
};

struct PointSet {
  const double* values = nullptr;  // row-major
  Index features = 0;
  Index stride = 0;
  // If there are weights, a NaN is a missing value and is left out. Sums are scaled up for the weight that is lost.
  const double* weights = nullptr;
  double total_weight = 0;
  double power = 0;                    // of minkowski
  double least_self_dot = 1;           // of unit_dot: a product this large means distance 0
  KnownPowers* known_terms = nullptr;  // of minkowski_libm
  KnownPowers* known_roots = nullptr;  // of that and minkowski_whole
  const double* spread = nullptr;      // the variances of seuclidean, or the inverse covariance of mahalanobis
  double* scratch = nullptr;           // of mahalanobis: aligned, with `scratch_per_feature` entries for each feature
  Index first_feature = 0;             // with which the rows of `values` start, for a step
  double one = 1;                      // which the compiler cannot fold away
  FlagFormula flag_formula{};          // of flags and packed_flags
};

inline constexpr Index scratch_per_feature = 10;

// Columns are packed in panels: entry k of a panel's column c is at [k * panel_width + c].
inline constexpr Index panel_width = 32;

// Rows [top, bottom) against columns [left, right) of the points, wherever the row comes before the column. Distance
// (r, c) goes to out[(r - top) * stride + c - left]. `out` and `sums`, which is aligned, hold stride² entries each.
struct Patch {
  static constexpr Index stride = 128;
  static constexpr Index depth = 128;  // the features that one step adds
  static constexpr Index unit = 16;    // Tiles are full if the number of columns is a multiple of this.
  Index top;
  Index bottom;
  Index left;
  Index right;
  double* sums;
  double* out;
};

struct DistanceKernel {
  double (*pair)(const PointSet& points, Id i, Id j);
  // From `row_count` rows to the first `column_count` columns of consecutive panels, which are aligned.
  void (*block)(const PointSet& points, const Id* rows, Index row_count, const double* panels, Index column_count,
                double* out, Index stride);
  // Adds the features from `from` on to the sums, and after the last writes the distances. Null for some formulas.
  void (*step)(const PointSet& points, const Patch& patch, Index from);
};

// Ranks counted as (values below) - (values above), with NaN for gaps and as padding to a multiple of 8,
// and the ranks of the values that are to be taken out.
struct RankedRow {
  const double* ranks;
  const double* dropped;
  Index dropped_count;
};

struct Magnitudes {
  double least;     // above zero, or infinity
  double greatest;  // ignoring NaN
  bool has_nan;
};

struct DistanceKernels {
  DistanceKernel (*choose)(Formula formula, bool weighted);
  void (*self_dots)(const double* rows, Index count, Index features, double* out);  // as unit_dot rounds them
  double (*spearman)(const RankedRow& a, const RankedRow& b, Index padded_features);
  Magnitudes (*magnitudes)(const double* values, Index count);
  void (*widen)(const PointRows& rows, Index row, Index from, Index to, double* out);
};

}  // namespace fasthclust
