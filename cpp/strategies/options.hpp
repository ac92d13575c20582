#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "formulas/lance_williams.hpp"
#include "neighbors/point_space.hpp"
#include "strategies/thresholds.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// NOLINTBEGIN(readability-redundant-member-init): they let an initialiser list leave members out.
struct Options {
  Update rule = Update::single;
  // Whose choices to make on ties. R applies `ward`, `centroid` and `median` in their linear form, to squares.
  enum class Peer : std::uint8_t { scipy, r } peer = Peer::scipy;
  // The number of observations that each row already stands for; empty for one each.
  std::span<const double> sizes{};
  // With R's order: only the merges below this are wanted, though more may come.
  Cut cut{};
  // Takes over the large scans of the candidate lists. It has no say in the plan.
  Engine* engine = nullptr;

  // For tests and measurements. A named strategy is the only one tried, even where others are quicker.
  std::string_view strategy{};
  std::optional<SpatialIndex> index{};
  Index most_rows_in_peer_order = thresholds::most_rows_in_peer_order;
};
// NOLINTEND(readability-redundant-member-init)

}  // namespace fasthclust
