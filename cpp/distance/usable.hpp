#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "distance/dissimilarities.hpp"

namespace fasthclust {

// Throws BadPair unless each values[k], the distance from `row` to columns[k], is finite and not negative.
inline void require_usable(Id row, std::span<const Id> columns, const double* values) {
  // Adding one to a full exponent carries into the sign bit. Unlike comparisons, this vectorises everywhere.
  std::uint64_t signs = 0;
  for (Index k = 0; k < std::ssize(columns); ++k) {
    const auto bits = std::bit_cast<std::uint64_t>(values[k]);
    signs |= bits | (bits + (std::uint64_t{1} << 52));
  }
  if (signs >> 63 == 0) return;
  for (Index k = 0; k < std::ssize(columns); ++k) {
    if (!(values[k] >= 0 && values[k] < infinity)) throw BadPair(row, columns[k], values[k]);
  }
}

}  // namespace fasthclust
