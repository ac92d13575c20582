#pragma once

#include "support/types.hpp"

namespace fasthclust {

template <class Distance>
struct NeighborAt {
  Id id = no_id;
  Distance distance{infinity};
};

using Neighbor = NeighborAt<double>;

// The nearer one, and of two equally near the lower id.
constexpr bool operator<(const Neighbor& a, const Neighbor& b) {
  return a.distance < b.distance || (a.distance == b.distance && a.id < b.id);
}

}  // namespace fasthclust
