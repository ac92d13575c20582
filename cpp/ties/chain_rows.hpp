#pragma once

#include <vector>

#include "ties/peer_space.hpp"

namespace fasthclust {

// What the nearest-neighbour chain asks of `Rows`, answered from points as SciPy would answer from its matrix.
//
// The chain merges the copies of a point from the lowest row up, whichever of them it meets first. So the index needs
// one entry for them all: they are always one cluster, and some lone rows above it.
class ChainRows {
 public:
  using Distance = Height;

  explicit ChainRows(PeerSpace& space);

  Index size() const { return std::ssize(ids_); }
  bool is_live(Id slot) const { return ids_[slot] != no_id; }
  bool before(const Height& g, const Height& h) { return space_.replay().compare(g, h) < 0; }
  bool has_given_up() const { return space_.has_given_up(); }
  NeighborAt<Height> nearest(Id slot);
  void merge(Id gone, Id kept, const Height& height);

 private:
  void search_with_others(Id x);

  PeerSpace& space_;
  std::vector<Id> ids_;  // by slot
  Id first_live_ = 0;
  std::vector<Id> fresh_;  // the slots that have merged since the last search
  std::vector<Id> batch_;
};

}  // namespace fasthclust
