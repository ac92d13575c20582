#pragma once

#include <cstdint>
#include <exception>

namespace fasthclust {

// Two ways to compute one dissimilarity agree far more closely than this share of it.
inline constexpr double rounding = 0x1p-42;

// Whether another order of operations might have put the non-negative `larger` at or below `smaller`.
constexpr bool within_rounding(double smaller, double larger) { return larger <= smaller * (1 + rounding); }

// Thrown by a fast path that was asked for the peers' tree, and met a choice that only their own rules settle.
struct Tie : std::exception {};

enum class OnTie : std::uint8_t {
  choose,
  give_up,          // when a cluster has two nearest neighbours
  give_up_readily,  // also when two merges are equally high, bit for bit
};

}  // namespace fasthclust
