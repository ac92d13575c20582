#include "ties/chain_rows.hpp"

#include <algorithm>
#include <limits>

namespace fasthclust {

ChainRows::ChainRows(PeerSpace& space) : space_(space), ids_(space.replay().leaves(), no_id) {
  const PointSpace& points = space.points();
  for (Id x = 0; x < std::ssize(points.rows()); ++x) {
    if (space.node(x) == no_id) continue;
    ids_[space.slot(x)] = x;
    for (Id row = space.next_copy(x); row != no_id; row = points.distinct().copy_after(row)) ids_[row] = x;
  }
}

NeighborAt<Height> ChainRows::nearest(Id slot) {
  const Id x = ids_[slot];
  if (const Id copy = space_.next_copy(x); copy != no_id) {
    return {slot == copy ? space_.slot(x) : copy, {0, space_.node(x), copy}};
  }
  space_.neighborhood().recall({&x, 1});
  if (space_.neighborhood()[x].id == no_id) search_with_others(x);
  auto [height, y, tied] = space_.link(x);
  // The angle between two distinct points can round to 0. Copies share an entry, so they must still merge first.
  if (space_.next_copy(y) != no_id) height.value = std::max(height.value, std::numeric_limits<double>::min());
  return {space_.replay()[height.b].slot, height};
}

// A search reads all the clusters, and a few more queries add little to that. So it takes along those with spent
// lists among the newest clusters, and among the slots at which the next chains will start.
void ChainRows::search_with_others(Id x) {
  constexpr Index slots_ahead = 24;
  while (!is_live(first_live_)) ++first_live_;
  for (Id slot = first_live_; slot < std::min(first_live_ + slots_ahead, size()); ++slot) fresh_.push_back(slot);
  batch_.clear();
  for (const Id slot : fresh_) {
    if (is_live(slot) && ids_[slot] != x) batch_.push_back(ids_[slot]);
  }
  fresh_.clear();
  std::ranges::sort(batch_);
  batch_.erase(std::unique(batch_.begin(), batch_.end()), batch_.end());
  Neighborhood& neighborhood = space_.neighborhood();
  neighborhood.recall(batch_);
  std::erase_if(batch_, [&](Id other) { return neighborhood[other].id != no_id; });
  batch_.push_back(x);
  neighborhood.search(batch_);
}

void ChainRows::merge(Id gone, Id kept, const Height& height) {
  if (ids_[gone] == ids_[kept]) {
    space_.merge_next_copy(ids_[kept], kept);
  } else {
    ids_[kept] = space_.merge(ids_[gone], ids_[kept], height, kept);
    if (space_.neighborhood().has_lists()) fresh_.push_back(kept);
  }
  ids_[gone] = no_id;
}

}  // namespace fasthclust
