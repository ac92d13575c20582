// How complete, average and weighted linkage sum up the pairs across two clusters.
#pragma once

#include <algorithm>
#include <cstdint>

#include "formulas/lance_williams.hpp"

namespace fasthclust {

enum class Fold : std::uint8_t { greatest, mean };

// For a double or a SIMD vector. The values are never negative, so a result starts at 0.
template <Fold Kind, class V>
V folded(V result, V value, double weight) {
  using std::max;
  if constexpr (Kind == Fold::greatest) {
    return max(result, value);
  } else {
    return result + weight * value;
  }
}

// Returns body.template operator()<the rule's fold>().
template <class Body>
auto with_fold(Update rule, const Body& body) {
  if (rule == Update::complete) return body.template operator()<Fold::greatest>();
  return body.template operator()<Fold::mean>();
}

}  // namespace fasthclust
