// How complete, average and weighted linkage sum up the pairs across two clusters.
#pragma once

#include <algorithm>
#include <cstdint>

#include "formulas/lance_williams.hpp"

namespace fasthclust {

enum class Reduction : std::uint8_t { greatest, mean };

// For a double or a SIMD vector. The values are never negative, so a result starts at 0.
template <Reduction Kind, class V>
V reduced(V result, V value, double weight) {
  using std::max;
  if constexpr (Kind == Reduction::greatest) {
    return max(result, value);
  } else {
    return result + weight * value;
  }
}

// Returns body.template operator()<the rule's reduction>().
template <class Body>
auto with_reduction(Update rule, const Body& body) {
  if (rule == Update::complete) return body.template operator()<Reduction::greatest>();
  return body.template operator()<Reduction::mean>();
}

}  // namespace fasthclust
