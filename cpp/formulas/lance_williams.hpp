// Lance and Williams (1967): the dissimilarity from a merged cluster to a third, from those of its two parts.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace fasthclust {

// `ward`, `centroid` and `median` act on distances, as SciPy's do. The `linear` ones are the same rules
// for squared distances, which R applies to whatever it is given.
enum class Update : std::uint8_t {
  single,
  complete,
  average,
  weighted,
  ward,
  centroid,
  median,
  linear_ward,
  linear_centroid,
  linear_median,
};

// Under a reducible rule, a merged cluster is no closer to a third than both of its parts were.
constexpr bool is_reducible(Update rule) { return rule <= Update::ward || rule == Update::linear_ward; }

constexpr bool needs_squares(Update rule) { return rule >= Update::ward; }

constexpr Update linear_form(Update rule) {
  if (rule == Update::ward) return Update::linear_ward;
  if (rule == Update::centroid) return Update::linear_centroid;
  return rule == Update::median ? Update::linear_median : rule;
}

// The share of a merged cluster's weight that comes from one part.
constexpr double share_of(Update rule, double size, double other_size) {
  return rule == Update::weighted || rule == Update::linear_median ? 0.5 : size / (size + other_size);
}

// The sizes of the clusters in the lower and the higher slot, and their dissimilarity.
struct Join {
  double lower_size;
  double higher_size;
  double height;
};

// For a double or a SIMD vector. `a` and `b` are the dissimilarities from the lower and the higher slot to a
// cluster of size `r`. Rounding decides ties, so each formula keeps the order of operations of SciPy or R.
template <Update Rule, class V>
V updated(V a, V b, V r, const Join& join) {
  using std::max, std::min, std::sqrt;
  const double p = join.lower_size;
  const double q = join.higher_size;
  const double c = join.height;
  if constexpr (Rule == Update::single) {
    return min(a, b);
  } else if constexpr (Rule == Update::complete) {
    return max(a, b);
  } else if constexpr (Rule == Update::average) {
    return (p * a + q * b) / (p + q);
  } else if constexpr (Rule == Update::weighted) {
    return 0.5 * (a + b);
  } else if constexpr (Rule == Update::ward) {
    const V t = 1.0 / (p + q + r);
    return sqrt((r + p) * t * a * a + (r + q) * t * b * b - r * t * c * c);
  } else if constexpr (Rule == Update::centroid) {
    return sqrt(((p * a * a + q * b * b) - (p * q * c * c) / (p + q)) / (p + q));
  } else if constexpr (Rule == Update::median) {
    return sqrt(0.5 * (a * a + b * b) - 0.25 * c * c);
  } else if constexpr (Rule == Update::linear_ward) {
    return ((p + r) * a + (q + r) * b - r * c) / (p + q + r);
  } else if constexpr (Rule == Update::linear_centroid) {
    return (p * a + q * b - p * q * c / (p + q)) / (p + q);
  } else {
    return ((a + b) - c / 2) / 2.0;
  }
}

// Returns body.template operator()<rule>(), so that a loop can be compiled once per rule.
template <Update First = Update::single, class Body>
auto with_rule(Update rule, const Body& body) {
  if constexpr (First != Update::linear_median) {
    if (rule != First) return with_rule<static_cast<Update>(static_cast<int>(First) + 1)>(rule, body);
  }
  return body.template operator()<First>();
}

inline double updated(Update rule, double a, double b, double r, const Join& join) {
  return with_rule(rule, [&]<Update Rule> { return updated<Rule>(a, b, r, join); });
}

}  // namespace fasthclust
