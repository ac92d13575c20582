#include "ties/r_cache.hpp"

#include <algorithm>

namespace fasthclust {
namespace {

// Follows the slot of `other` back through its merges since `own` was made, while it was as near as now. Returns the
// node with which it got that near, or no_id if R has scanned since: at the start, or on losing a nearer neighbour.
Id arrival(Replay& replay, Id own, Id other, double distance) {
  for (; other > own && other >= replay.leaves(); other = replay[other].lower) {
    const double before = replay.distance(own, replay[other].lower);
    if (std::min(before, replay.distance(own, replay[other].higher)) < distance) break;
    if (before > distance) return other;
  }
  return no_id;
}

// Does all that R does to the row of `own`, from its making on. Returns the slot that ends up cached.
Id replay_row(Replay& replay, Id own) {
  const Id slot = replay[own].slot;
  const Id start = std::max(own, static_cast<Id>(replay.leaves() - 1));
  std::vector<double> row(replay.leaves(), infinity);
  for (Id node = 0; node <= start; ++node) {
    const bool live = replay[node].parent == no_id || replay[node].parent > start;
    if (live && replay[node].slot > slot) row[replay[node].slot] = replay.distance(own, node);
  }
  const auto scan = [&] {
    replay.spend(static_cast<double>(row.size()));
    return static_cast<Id>(std::ranges::min_element(row) - row.begin());
  };
  Id cached = scan();
  for (Id node = start + 1; node < replay.nodes(); ++node) {
    const Replay::Node &lower = replay[replay[node].lower], &higher = replay[replay[node].higher];
    if (lower.slot > slot) {
      const Join join{static_cast<double>(lower.size), static_cast<double>(higher.size),
                      needs_squares(replay.rule()) ? replay.height(node) : 0};
      row[lower.slot] = updated(replay.rule(), row[lower.slot], row[higher.slot], replay[own].size, join);
    }
    const bool lost = cached == lower.slot || cached == higher.slot || row[lower.slot] < row[cached];
    row[higher.slot] = infinity;
    if (lost) cached = scan();
  }
  return cached;
}

}  // namespace

PeerSpace::Link cached_by_r(PeerSpace& space, Id x, const PeerSpace::Link& lowest) {
  Replay& replay = space.replay();
  const Id own = space.node(x);
  const Id other = space.node(lowest.id);
  if (other < std::max<Index>(own, replay.leaves())) return lowest;
  const double distance = replay.distance(own, other);
  const Id arrived = arrival(replay, own, other, distance);
  if (arrived == no_id) return lowest;

  // Only a neighbour that was there first can have kept its place.
  space.look_around(x);
  const auto rivals = space.rivals(x);
  const auto was_first = [&](const PeerSpace::Link& rival) {
    return rival.height.b < arrived && replay.distance(own, rival.height.b) == distance;
  };
  if (std::ranges::none_of(rivals, was_first)) return lowest;
  const auto cached = std::ranges::find(rivals, replay_row(replay, own),
                                        [&](const PeerSpace::Link& rival) { return space.slot(rival.id); });
  return cached != rivals.end() ? *cached : lowest;
}

}  // namespace fasthclust
