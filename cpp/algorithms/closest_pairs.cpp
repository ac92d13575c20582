#include "algorithms/closest_pairs.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/indexed_heap.hpp"

namespace fasthclust {

Merges merge_closest_pairs(Neighborhood& space, Team& team) {
  constexpr Id gone = std::numeric_limits<Id>::max();
  const Index n = space.count();
  std::vector<Id> everyone(n);
  std::iota(everyone.begin(), everyone.end(), 0);
  space.search(everyone);
  std::vector<Id> births(n, 0);
  std::vector<Id> last_looks(n, 0);
  Merges merges;
  merges.reserve(n);
  IndexedHeap<double> bounds(n, [&](Id x) { return space[x].distance; });
  const auto look_around = [&](Id x) {
    space.search({&x, 1});
    last_looks[x] = static_cast<Id>(merges.size());
    bounds.change(x, space[x].distance);
  };

  while (std::ssize(merges) < n - 1) {
    team.checkpoint();
    const Id x = bounds.top().id;
    const auto [y, height] = space[x];
    if (births[y] > last_looks[x]) {
      look_around(x);
      continue;
    }
    // Unless y has chosen x as it is now, its bound is for an older cluster, and leaves the heap with this merge.
    const bool mutual = space[y].id == x && births[x] <= last_looks[y];
    const double rival = mutual ? infinity : space[y].distance;
    Merge& merge = merges.emplace_back(Merge{x, y, height});
    space.merge({&merge, 1});
    births[merge.a] = gone;
    births[merge.b] = static_cast<Id>(merges.size());
    bounds.remove(merge.a);
    if (space.on_tie() != OnTie::choose) {
      bounds.change(merge.b, infinity);
      if (within_rounding(height, std::min(rival, bounds.top().key))) throw Tie();
    }
    look_around(merge.b);
    team.report(static_cast<double>(merges.size()) / n);
  }
  return merges;
}

}  // namespace fasthclust
