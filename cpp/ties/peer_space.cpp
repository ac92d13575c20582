#include "ties/peer_space.hpp"

#include <algorithm>
#include <cmath>

#include "support/sort.hpp"

namespace fasthclust {

PeerSpace::PeerSpace(PointSpace& space, Replay& replay, bool takes_root, Team& team)
    : space_(space), replay_(replay), takes_root_(takes_root), team_(team) {
  nodes_.assign(space.rows().begin(), space.rows().end());
  if (space.distinct().copies.empty()) return;
  for (const Id row : space.rows()) {
    next_copies_.push_back(space.distinct().copy_after(row));
    for (Id copy = next_copies_.back(); copy != no_id; copy = space.distinct().copy_after(copy))
      replay.mark_copy(copy, row);
  }
}

double PeerSpace::value_of(double distance) const {
  return takes_root_ ? std::sqrt(distance) : space_.dissimilarity(distance);
}

std::span<const PeerSpace::Link> PeerSpace::rivals(Id x) {
  const Nearest nearest = neighborhood()[x];
  found_.assign(nearest.tied ? 0 : 1, {nearest.id, nearest.distance});
  if (nearest.tied) neighborhood().within(x, nearest.limit(), found_);
  replay_.spend(40.0 * static_cast<double>(found_.size() - 1));
  rivals_.clear();
  for (const auto [y, distance] : found_) {
    for (const Id other : {nodes_[y], next_copy(y)}) {
      if (other != no_id) rivals_.push_back({{value_of(distance), nodes_[x], other}, y, true});
    }
  }
  return rivals_;
}

PeerSpace::Link PeerSpace::link(Id x) {
  const Nearest nearest = neighborhood()[x];
  // A bound has to come before any height that it may equal.
  if (nearest.id == no_id) return {{value_of(nearest.distance) * (1 - 2 * rounding)}};
  if (nearest.tied && gives_up_at_a_tie_) replay_.spend(infinity);
  // Squares this small have lost their digits, unless they are those of copies.
  if (replay_.is_active() && !is_contracted_ && nearest.distance < 0x1p-960 &&
      (nearest.distance > 0 || !space_.keeps_copies_apart())) {
    replay_.spend(infinity);
  }
  if (!replay_.is_active() || (!nearest.tied && next_copy(nearest.id) == no_id)) {
    return {{value_of(nearest.distance), nodes_[x], nodes_[nearest.id]}, nearest.id, nearest.tied};
  }
  Link best;
  double least = infinity;
  for (const Link& rival : rivals(x)) {
    const double exact = rival.height.value == 0 ? 0 : replay_.distance(rival.height.a, rival.height.b);
    if (best.id == no_id || exact < least ||
        (exact == least && replay_[rival.height.b].slot < replay_[best.height.b].slot)) {
      best = rival;
      least = exact;
    }
  }
  return best;
}

void PeerSpace::look_around(Id x) {
  const bool recalls = is_reducible(space_.rule()) && neighborhood().has_lists();
  if (recalls) neighborhood().recall({&x, 1});
  if (!recalls || neighborhood()[x].id == no_id) neighborhood().search({&x, 1});
}

void PeerSpace::record(const Merge& merge, Id slot) {
  nodes_[merge.b] = replay_.join(nodes_[merge.a], nodes_[merge.b], slot);
  nodes_[merge.a] = no_id;
}

void PeerSpace::contract_if_ready() {
  if (!space_.is_ready_to_contract() || !space_.would_store_matrix()) return;
  space_.contract();
  is_contracted_ = true;
}

Id PeerSpace::merge(Id x, Id y, const Height& height, Id slot) {
  Merge merge{x, y, takes_root_ ? height.value * height.value : space_.distance_of(height.value)};
  space_.merge({&merge, 1});
  record(merge, slot);
  if (!is_contracted_) team_.report(1 - static_cast<double>(space_.live()) / std::ssize(nodes_));
  contract_if_ready();
  // A chain may finish one region before it starts on the next. A huge cluster is costly only if it keeps growing.
  if (space_.is_ready_to_contract() && replay_[nodes_[merge.b]].size > replay_.leaves() / 8) --huge_merges_left_;
  return merge.b;
}

Merges PeerSpace::adopt(const Merges& made) {
  Merges merges;
  for (const Merge& merge : made) {
    const auto [lower, higher] = std::minmax({slot(merge.a), slot(merge.b)});
    merges.push_back({lower, higher, value_of(merge.height)});
    record(merge, higher);
  }
  contract_if_ready();
  return merges;
}

void PeerSpace::merge_next_copy(Id x, Id slot) {
  nodes_[x] = replay_.join(nodes_[x], next_copies_[x], slot);
  next_copies_[x] = space_.distinct().copy_after(next_copies_[x]);
  if (next_copies_[x] == no_id) space_.merge_copies(x);
}

void PeerSpace::merge_all_copies() {
  std::vector<Id> copied;
  for (Id x = 0; x < std::ssize(next_copies_); ++x) {
    if (next_copies_[x] != no_id) copied.push_back(x);
  }
  std::ranges::sort(copied, {}, [&](Id x) { return slot(x); });
  for (const Id x : copied) {
    while (next_copies_[x] != no_id) merge_next_copy(x, slot(x));
  }
}

void PeerSpace::settle_heights(Merges& merges, bool sort) {
  std::vector<Neighbor> order(merges.size());
  for (Id m = 0; m < std::ssize(merges); ++m) order[m] = {m, merges[m].height};
  if (sort) parallel_sort(std::span(order), [](const Neighbor& entry) { return entry.distance; }, team_);
  for (auto begin = order.begin(), end = begin; begin != order.end() && replay_.is_active(); begin = end) {
    for (++end; end != order.end() && are_close(end[-1].distance, end->distance);) ++end;
    if (end - begin == 1 || begin->distance == 0) continue;
    for (Neighbor& entry : std::span(begin, end)) entry.distance = replay_.height(replay_.leaves() + entry.id);
    if (sort) std::sort(begin, end);
  }
  Merges result(merges.size());
  double reached = 0;
  for (std::size_t m = 0; m < order.size(); ++m) {
    // Under a reducible rule, only rounding can make a height fall.
    reached = std::max(is_reducible(space_.rule()) ? reached : 0, order[m].distance);
    result[m] = {merges[order[m].id].a, merges[order[m].id].b, reached};
  }
  merges = std::move(result);
}

}  // namespace fasthclust
