// How a reducible linkage sums up the pairs across two clusters.
#pragma once

#include <algorithm>
#include <cstdint>

#include "formulas/lance_williams.hpp"
#include "support/types.hpp"

namespace fasthclust {

enum class Fold : std::uint8_t { least, greatest, mean };

// The values folded are never negative.
template <Fold Kind>
inline constexpr double nothing_folded = Kind == Fold::least ? infinity : 0;

// For a double or a SIMD vector.
template <Fold Kind, class V>
V folded(V result, V value, double weight) {
  using std::max, std::min;
  if constexpr (Kind == Fold::least) {
    return min(result, value);
  } else if constexpr (Kind == Fold::greatest) {
    return max(result, value);
  } else {
    return result + weight * value;
  }
}

// Returns body.template operator()<the rule's fold>().
template <class Body>
auto with_fold(Update rule, const Body& body) {
  if (rule == Update::single) return body.template operator()<Fold::least>();
  if (rule == Update::complete) return body.template operator()<Fold::greatest>();
  return body.template operator()<Fold::mean>();
}

}  // namespace fasthclust
