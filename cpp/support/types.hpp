#pragma once

#include <cstdint>
#include <limits>

namespace fasthclust {

// Counts and offsets. A condensed matrix outgrows 32 bits at 65,536 observations.
using Index = std::int64_t;

// An observation or a cluster, where many are stored.
using Id = std::int32_t;

inline constexpr Id no_id = -1;
inline constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }
constexpr Index pair_count(Index n) { return n * (n - 1) / 2; }

// The pair (i, j), i < j, of n observations is entry `condensed_row(n, i) + j` of a condensed matrix.
constexpr Index condensed_row(Index n, Index i) { return i * (2 * n - i - 3) / 2 - 1; }

}  // namespace fasthclust
