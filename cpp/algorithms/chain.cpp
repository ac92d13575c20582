#include "algorithms/chain.hpp"

#include <algorithm>

namespace fasthclust {

Merges nearest_neighbor_chain(Rows& rows, Id fence) {
  Merges merges;
  merges.reserve(rows.size() - 1);
  std::vector<Neighbor> chain;  // each slot, with its distance from the one before
  chain.reserve(64);
  std::vector<std::uint8_t> on_chain(rows.size(), 0);
  std::vector<std::uint8_t> stuck(fence == no_id ? 0 : rows.size(), 0);
  const auto is_stuck = [&](Id x) { return fence != no_id && (x == fence || stuck[x] != 0); };
  Id start = 0;
  while (std::ssize(merges) < rows.size() - 1) {
    if (chain.empty()) {
      while (start < rows.size() && (!rows.is_live(start) || is_stuck(start))) ++start;
      if (start == rows.size()) break;
      chain.push_back({start, infinity});
    }
    const Neighbor tip = chain.back();
    const Neighbor nearest = rows.nearest(tip.id);
    if (nearest.distance < tip.distance && (chain.size() == 1 || nearest.id != chain.end()[-2].id)) {
      if (is_stuck(nearest.id)) {
        for (const Neighbor& link : chain) stuck[link.id] = 1;
        chain.clear();
        continue;
      }
      // Rounding can bring a merged cluster an ulp closer than its parts, and so lead back into the chain.
      if (on_chain[nearest.id] != 0) {
        for (const Neighbor& link : chain) on_chain[link.id] = 0;
        chain = {{tip.id, infinity}};
      }
      on_chain[tip.id] = 1;
      chain.push_back(nearest);
      continue;
    }
    const Id lower = std::min(tip.id, chain.end()[-2].id);
    const Id higher = std::max(tip.id, chain.end()[-2].id);
    merges.push_back({lower, higher, tip.distance});
    rows.merge(lower, higher, tip.distance);
    on_chain[higher] = 0;
    chain.resize(chain.size() - 2);
  }
  return merges;
}

}  // namespace fasthclust
