#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/neighbor.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// Follows nearest neighbours until two clusters choose each other (Murtagh 1983). For a reducible linkage such a
// pair is a merge of the greedy tree, whenever it is found. Ties fall as in SciPy. The result is not sorted.
// `rows` are `Rows`, or offer the few of its functions that are called here. `merges` are those that the
// rows have already made.
template <class SomeRows>
Merges nearest_neighbor_chain(SomeRows& rows, Merges merges = {}) {
  using Link = NeighborAt<typename SomeRows::Distance>;  // a slot, with its distance from the one before
  merges.reserve(rows.size() - 1);
  std::vector<Link> chain;
  chain.reserve(64);
  std::vector<std::uint8_t> on_chain(rows.size(), 0);
  Id start = 0;
  while (std::ssize(merges) < rows.size() - 1 && !rows.has_given_up()) {
    if (chain.empty()) {
      while (!rows.is_live(start)) ++start;
      chain.push_back({start});
    }
    const Link tip = chain.back();
    const Link nearest = rows.nearest(tip.id);
    if (chain.size() == 1 || (nearest.id != chain.end()[-2].id && rows.before(nearest.distance, tip.distance))) {
      // Rounding can bring a merged cluster an ulp closer than its parts, and so lead back into the chain.
      if (on_chain[nearest.id] != 0) {
        for (const Link& link : chain) on_chain[link.id] = 0;
        chain = {{tip.id}};
      }
      on_chain[tip.id] = 1;
      chain.push_back(nearest);
      continue;
    }
    if (rows.has_given_up()) break;
    const Id lower = std::min(tip.id, chain.end()[-2].id);
    const Id higher = std::max(tip.id, chain.end()[-2].id);
    merges.push_back({lower, higher, static_cast<double>(tip.distance)});
    rows.merge(lower, higher, tip.distance);
    on_chain[higher] = 0;
    chain.resize(chain.size() - 2);
  }
  return merges;
}

}  // namespace fasthclust
