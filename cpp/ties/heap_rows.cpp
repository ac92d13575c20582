#include "ties/heap_rows.hpp"

#include <algorithm>

namespace fasthclust {

HeapRows::HeapRows(PeerSpace& space)
    : space_(space),
      tree_(dynamic_cast<TreeNeighborhood&>(space.neighborhood())),
      ids_(space.replay().leaves()),
      ceilings_(size()),
      slots_(space.points().rows().begin(), space.points().rows().end()) {
  for (Id x = 0; x < size(); ++x) ids_[slots_[x]] = x;
  tree_.look_upwards(slots_);
}

Height HeapRows::distance(Id lower, Id higher) {
  const Id x = ids_[lower];
  const Id y = ids_[higher];
  return {space_.value_of(space_.points().centroids().distance(x, y, infinity)), space_.node(x), space_.node(y)};
}

HeapRows::Choice HeapRows::choice_of(Id x) {
  const PeerSpace::Link link = space_.link(x);
  return link.id == no_id ? Choice{} : Choice{slots_[link.id], link.height};
}

HeapRows::Choice HeapRows::nearest_above(Id slot) {
  if (slot == size() - 1) return {};
  tree_.search({&ids_[slot], 1});
  return choice_of(ids_[slot]);
}

std::vector<HeapRows::Choice> HeapRows::start_greedy() {
  space_.points().search_all();
  std::vector<Choice> choices(size());
  for (Id x = 0; x < size() && !has_given_up(); ++x) {
    const Choice& choice = choices[slots_[x]] = choice_of(x);
    if (choice.id != no_id) set_ceiling(slots_[x], choice.distance);
  }
  return choices;
}

void HeapRows::set_ceiling(Id slot, const Height& ceiling) {
  ceilings_[slot] = ceiling;
  tree_.set_ceiling(ids_[slot], ceiling.value * ceiling.value);
}

const HeapRows::Merged& HeapRows::merge(Id gone, Id kept, const Height& height) {
  const Id x = ids_[kept] = space_.merge(ids_[gone], ids_[kept], height, kept);
  slots_[x] = kept;
  found_.clear();
  tree_.under_ceiling(x, found_);
  space_.replay().spend(20.0 * static_cast<double>(found_.size()));
  merged_.undercut.clear();
  for (const auto [other, square] : found_) {
    const Height to_merged{space_.value_of(square), space_.node(other), space_.node(x)};
    if (before(to_merged, ceilings_[slots_[other]])) merged_.undercut.push_back({slots_[other], to_merged});
  }
  std::ranges::sort(merged_.undercut, {}, &Choice::id);
  merged_.nearest = nearest_above(kept);
  return merged_;
}

}  // namespace fasthclust
