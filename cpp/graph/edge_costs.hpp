#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "distance/dissimilarities.hpp"
#include "graph/edges.hpp"

namespace fasthclust {

// Throws BadPair unless the cost is finite. The negatives that rounding leaves in 1 - correlation become 0.
inline double usable_cost(const Edge& edge) {
  if (!std::isfinite(edge.height)) throw BadPair(edge.a, edge.b, edge.height);
  constexpr double unit = std::numeric_limits<double>::epsilon();
  return edge.height <= -unit / 4 && edge.height >= -16 * unit ? 0 : edge.height;
}

// Gives each edge the cost(a, b), which takes about `nanoseconds`. An error names the first bad edge.
template <class Cost>
void set_costs(Edges& edges, double nanoseconds, Team& team, const Cost& cost) {
  const auto grain = std::clamp<Index>(static_cast<Index>(1e6 / nanoseconds), 1, 4096);
  team.for_ranges(std::ssize(edges), grain, [&](Index begin, Index end, int) {
    for (Index k = begin; k < end; ++k) edges[k].height = cost(edges[k].a, edges[k].b);
  });
  for (Edge& edge : edges) edge.height = usable_cost(edge);
}

}  // namespace fasthclust
