#include "algorithms/chain.hpp"

#include <algorithm>

namespace fasthclust {

Merges nearest_neighbor_chain(RowPool& pool) {
  Merges merges;
  merges.reserve(pool.size() - 1);
  std::vector<Id> chain;
  Id lowest_live = 0;
  while (std::ssize(merges) < pool.size() - 1) {
    if (chain.empty()) {
      while (!pool.is_live(lowest_live)) ++lowest_live;
      chain.push_back(lowest_live);
    }
    const Id tip = chain.back();
    const Neighbor nearest = pool.nearest(tip);
    const Id previous = chain.size() > 1 ? chain.end()[-2] : no_id;
    if (previous == no_id || nearest.distance < pool.distance(tip, previous)) {
      chain.push_back(nearest.id);
      continue;
    }
    const auto [lower, higher] = std::minmax(tip, previous);
    merges.push_back({lower, higher, nearest.distance});
    pool.merge(lower, higher);
    chain.resize(chain.size() - 2);
    // Rounding can bring a merged cluster an ulp closer than its parts, and so put a slot on the chain twice.
    while (!chain.empty() && !pool.is_live(chain.back())) chain.pop_back();
    if (chain.size() > 1 && (!pool.is_live(chain.end()[-2]) || chain.end()[-2] == chain.back())) {
      chain.erase(chain.begin(), chain.end() - 1);
    }
  }
  return merges;
}

}  // namespace fasthclust
