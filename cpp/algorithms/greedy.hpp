// Always merge the closest pair. Each slot remembers a neighbour among the higher slots. The versions differ
// in when they look again, and so in how ties fall.
#pragma once

#include <optional>

#include "matrix/row_pool.hpp"
#include "support/indexed_heap.hpp"
#include "support/union_find.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Rescans a slot as soon as its neighbour merges (Anderberg 1973). Ties fall as in R.
Merges eager_greedy(Rows& rows, const Cut& cut);

// The same merges with far fewer scans, as a slot is rescanned only when its old distance is the least. That could
// change R's choice if a cluster has meanwhile come to tie for nearest. Unless `ties_are_safe`, it then gives nothing.
std::optional<Merges> deferred_greedy(RowPool& rows, const Cut& cut, bool ties_are_safe);

// Keeps stale distances as lower bounds, and rescans only the least (Müllner 2011). Ties fall as in SciPy.
// `rows` are `Rows`, or offer the few of its functions that are called here.
template <class SomeRows>
Merges lazy_greedy(SomeRows& rows) {
  using Distance = typename SomeRows::Distance;
  const Index last = rows.size() - 1;
  auto neighbors = rows.start_greedy();
  const auto before = [&](const Distance& g, const Distance& h) { return rows.before(g, h); };
  IndexedHeap<Distance, decltype(before)> bounds(last, [&](Id x) { return neighbors[x].distance; }, before);
  UnionFind heirs(rows.size());
  const auto assign = [&](Id x, const NeighborAt<Distance>& neighbor) {
    neighbors[x] = neighbor;
    bounds.change(x, neighbor.distance);
    rows.set_ceiling(x, neighbor.distance);
  };

  Merges merges;
  merges.reserve(rows.size() - 1);
  for (Id rescanned = no_id; !bounds.empty() && !rows.has_given_up();) {
    const auto [bound, x] = bounds.top();
    const Id y = heirs.find(neighbors[x].id);
    // Trusting a fresh scan ends the loop even if the caller changes the matrix meanwhile.
    if (x != rescanned && before(bound, rows.distance(x, y))) {
      assign(rescanned = x, rows.nearest_above(x));
      continue;
    }
    merges.push_back({x, y, static_cast<double>(bound)});
    bounds.remove(x);
    heirs.attach(x, y);
    const auto& merged = rows.merge(x, y, bound);
    for (const auto& lower : merged.undercut) assign(lower.id, {y, lower.distance});
    if (y < last) assign(y, merged.nearest);
    rescanned = no_id;
  }
  return merges;
}

}  // namespace fasthclust
