#pragma once

#include "formulas/lance_williams.hpp"
#include "support/types.hpp"

namespace fasthclust {

// Clusters whose dissimilarities are worked out afresh from what they hold, where a pool would look them up.
class Clusters {
 public:
  virtual ~Clusters() = default;

  virtual Index count() const = 0;
  virtual double size(Id x) const = 0;

  // Symmetric, bit for bit. A result above `limit` may be only a lower bound.
  virtual double distance(Id a, Id b, double limit) const = 0;
};

// The share of a merged cluster's weight that comes from one part.
constexpr double share_of(Update rule, double size, double other_size) {
  return rule == Update::weighted || rule == Update::linear_median ? 0.5 : size / (size + other_size);
}

}  // namespace fasthclust
