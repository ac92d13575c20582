// Which dissimilarities are so close that only rounding orders them. docs/strategies.md has the budget.
#pragma once

namespace fasthclust {

// Two ways to compute one dissimilarity agree far more closely than this share of it.
inline constexpr double rounding = 0x1p-42;

// The top of the rounding window that starts at `value`.
constexpr double widened(double value) { return value * (value < 0 ? 1 - rounding : 1 + rounding); }

// Whether another order of operations might have put `larger` at or below `smaller`.
constexpr bool within_rounding(double smaller, double larger) { return larger <= widened(smaller); }

constexpr bool are_close(double a, double b) { return within_rounding(a, b) && within_rounding(b, a); }

}  // namespace fasthclust
