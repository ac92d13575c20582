#include "algorithms/greedy.hpp"

#include <utility>
#include <vector>

namespace fasthclust {

Merges eager_greedy(Rows& rows, const Cut& cut) {
  std::vector<Neighbor> neighbors = rows.start_greedy();
  IndexedHeap<Neighbor> closest(rows.size(), [&](Id x) { return Neighbor{x, neighbors[x].distance}; });
  // Who has chosen each slot. An entry is out of date once its slot has chosen another.
  std::vector<std::vector<Id>> followers(rows.size());
  for (Id x = 0; x + 1 < rows.size(); ++x) followers[neighbors[x].id].push_back(x);
  std::vector<Index> assigned_at(rows.size(), 0);

  Merges merges;
  merges.reserve(rows.size() - 1);
  const auto assign = [&](Id x, const Neighbor& neighbor) {
    neighbors[x] = neighbor;
    assigned_at[x] = std::ssize(merges);
    closest.change(x, {x, neighbor.distance});
    rows.set_ceiling(x, neighbor.distance);
    if (neighbor.id != no_id) followers[neighbor.id].push_back(x);
  };
  while (std::ssize(merges) < rows.size() - 1 && cut.wants_more(merges, closest.top().key.distance)) {
    const Id i = closest.top().id;
    const Id j = neighbors[i].id;
    merges.push_back({i, j, neighbors[i].distance});
    closest.remove(j);
    std::vector<Id> bereaved = std::exchange(followers[i], {});
    bereaved.insert(bereaved.end(), followers[j].begin(), followers[j].end());
    followers[j] = std::vector<Id>();

    const Rows::Merged& merged = rows.merge(j, i, neighbors[i].distance);
    assign(i, merged.nearest);
    // A slot that is strictly closer to i than it was to anything needs no rescan.
    for (const Neighbor& lower : merged.undercut) assign(lower.id, {i, lower.distance});
    for (const Id x : bereaved) {
      const bool stale = (neighbors[x].id == i || neighbors[x].id == j) && assigned_at[x] < std::ssize(merges);
      if (!stale || !rows.is_live(x)) continue;
      assign(x, rows.nearest_above(x));
    }
  }
  return merges;
}

std::optional<Merges> deferred_greedy(RowPool& rows, const Cut& cut, bool ties_are_safe) {
  std::vector<Neighbor> neighbors = rows.start_greedy();
  IndexedHeap<Neighbor> closest(rows.size(), [&](Id x) { return Neighbor{x, neighbors[x].distance}; });
  std::vector<Index> assigned_at(rows.size(), 0);
  std::vector<Index> changed_at(rows.size(), 0);
  Merges merges;
  merges.reserve(rows.size() - 1);
  const auto assign = [&](Id x, const Neighbor& neighbor) {
    neighbors[x] = neighbor;
    assigned_at[x] = std::ssize(merges);
    closest.change(x, {x, neighbor.distance});
    rows.set_ceiling(x, neighbor.distance);
  };
  while (std::ssize(merges) < rows.size() - 1 && cut.wants_more(merges, closest.top().key.distance)) {
    const Id i = closest.top().id;
    const auto [j, height] = neighbors[i];
    if (changed_at[j] > assigned_at[i]) {
      const Neighbor nearest = rows.nearest_above(i);
      if (!ties_are_safe && nearest.id != no_id && rows.was_tied() && changed_at[nearest.id] > assigned_at[i])
        return std::nullopt;
      assign(i, nearest);
      continue;
    }
    merges.push_back({i, j, height});
    changed_at[i] = changed_at[j] = std::ssize(merges);
    closest.remove(j);
    const Rows::Merged& merged = rows.merge(j, i, height);
    assign(i, merged.nearest);
    for (const Neighbor& lower : merged.undercut) assign(lower.id, {i, lower.distance});
  }
  return merges;
}

}  // namespace fasthclust
