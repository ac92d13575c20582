#pragma once

#include <cstdint>
#include <span>

#include "formulas/lance_williams.hpp"
#include "support/types.hpp"

namespace fasthclust {

struct Options {
  Update rule = Update::single;
  // Whose choices to make on ties. R applies `ward`, `centroid` and `median` in their linear form, to squares.
  enum class Peer : std::uint8_t { scipy, r } peer = Peer::scipy;
  // The number of observations that each row already stands for; empty for one each.
  std::span<const double> sizes;
  // With more observations than this, a path in linear memory may break ties its own way.
  Index most_rows_in_peer_order = 30'000;
};

}  // namespace fasthclust
