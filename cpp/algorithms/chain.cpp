#include "algorithms/chain.hpp"

#include <algorithm>

namespace fasthclust {

Merges nearest_neighbor_chain(Rows& rows) {
  Merges merges;
  merges.reserve(rows.size() - 1);
  std::vector<Id> chain;
  chain.reserve(64);
  Id lowest_live = 0;
  while (std::ssize(merges) < rows.size() - 1) {
    if (chain.empty()) {
      while (!rows.is_live(lowest_live)) ++lowest_live;
      chain.push_back(lowest_live);
    }
    const Id tip = chain.back();
    const Neighbor nearest = rows.nearest(tip);
    const Id previous = chain.size() > 1 ? chain.end()[-2] : no_id;
    if (previous == no_id || nearest.distance < rows.distance(tip, previous)) {
      chain.push_back(nearest.id);
      continue;
    }
    const auto [lower, higher] = std::minmax(tip, previous);
    merges.push_back({lower, higher, nearest.distance});
    rows.merge(lower, higher);
    chain.resize(chain.size() - 2);
    // Rounding can bring a merged cluster an ulp closer than its parts, and so put a slot on the chain twice.
    while (!chain.empty() && !rows.is_live(chain.back())) chain.pop_back();
    if (chain.size() > 1 && (!rows.is_live(chain.end()[-2]) || chain.end()[-2] == chain.back())) {
      chain.erase(chain.begin(), chain.end() - 1);
    }
  }
  return merges;
}

}  // namespace fasthclust
