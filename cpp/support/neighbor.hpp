#pragma once

#include "support/types.hpp"

namespace fasthclust {

struct Neighbor {
  Id id = no_id;
  double distance = infinity;
};

// The nearer one, and of two equally near the lower id.
constexpr bool operator<(const Neighbor& a, const Neighbor& b) {
  return a.distance < b.distance || (a.distance == b.distance && a.id < b.id);
}

}  // namespace fasthclust
