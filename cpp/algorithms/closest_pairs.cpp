#include "algorithms/closest_pairs.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/indexed_heap.hpp"
#include "ties/r_cache.hpp"

namespace fasthclust {
namespace {

struct PairOrder {
  Replay* replay;

  bool operator()(const Height& g, const Height& h) const {
    const int sign = replay->compare(g, h);
    if (sign != 0 || g.a == no_id || h.a == no_id) return sign < 0;
    return std::minmax((*replay)[g.a].slot, (*replay)[g.b].slot) <
           std::minmax((*replay)[h.a].slot, (*replay)[h.b].slot);
  }
};

}  // namespace

bool merge_closest_pairs(PeerSpace& space, OnTie on_tie, const Cut& cut, Merges& merges) {
  if (space.points().live() == 1) return true;
  std::vector<PeerSpace::Link> links(space.neighborhood().count());
  IndexedHeap<Height, PairOrder> pairs(std::ssize(links), [&](Id x) { return (links[x] = space.link(x)).height; },
                                       {&space.replay()});
  std::vector<Id> lost;  // their lists have run out, and they wait until one of them may be in the closest pair
  const auto file = [&](Id x) {
    links[x] = space.link(x);
    pairs.change(x, links[x].height);
    if (links[x].id == no_id) lost.push_back(x);
  };
  const auto recall = [&](Id x) {
    space.neighborhood().recall({&x, 1});
    file(x);
  };
  // Whether another pair may be as close as the first.
  const auto is_contested = [&](const Height& first) {
    return pairs.any_low([&](const Height& other) { return within_rounding(first.value, other.value); },
                         [&](const auto& entry) { return links[entry.id].tied || !entry.key.joins_same(first); });
  };

  while (space.points().live() > 1 && cut.wants_more(merges, pairs.top().key.value)) {
    if (space.has_given_up()) return false;
    Id x = pairs.top().id;
    PeerSpace::Link link = links[x];
    if (link.id == no_id) {
      std::erase_if(lost, [&](Id other) { return space.node(other) == no_id || links[other].id != no_id; });
      std::ranges::sort(lost);
      lost.erase(std::unique(lost.begin(), lost.end()), lost.end());
      space.neighborhood().search(lost);
      for (const Id other : std::exchange(lost, {})) file(other);
      continue;
    }
    if (space.node(link.id) != link.height.b) {
      recall(x);
      continue;
    }
    if (space.slot(link.id) < space.slot(x)) std::swap(x, link.id);
    if (on_tie != OnTie::choose && is_contested(link.height)) {
      if (on_tie == OnTie::give_up) return false;
      link = cached_by_r(space, x, link);
    }
    merges.push_back({space.slot(x), space.slot(link.id), link.height.value});
    const Id kept = space.merge(x, link.id, link.height, space.slot(x));
    pairs.remove(kept == x ? link.id : x);
    if (space.points().live() > 1) recall(kept);
  }
  return true;
}

}  // namespace fasthclust
