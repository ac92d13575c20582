#pragma once

#include <vector>

#include "neighbors/tree_neighborhood.hpp"
#include "ties/peer_space.hpp"

namespace fasthclust {

// What `lazy_greedy` asks of `Rows`, answered from a k-d tree as SciPy would answer from its matrix.
// The space must keep copies apart.
class HeapRows {
 public:
  using Distance = Height;
  using Choice = NeighborAt<Height>;
  struct Merged {
    Choice nearest;
    std::vector<Choice> undercut;
  };

  explicit HeapRows(PeerSpace& space);

  Index size() const { return std::ssize(ids_); }
  bool before(const Height& g, const Height& h) { return space_.replay().compare(g, h) < 0; }
  bool has_given_up() const { return space_.has_given_up(); }
  Height distance(Id lower, Id higher);
  Choice nearest_above(Id slot);
  std::vector<Choice> start_greedy();
  void set_ceiling(Id slot, const Height& ceiling);
  const Merged& merge(Id gone, Id kept, const Height& height);

 private:
  Choice choice_of(Id x);

  PeerSpace& space_;
  TreeNeighborhood& tree_;
  std::vector<Id> ids_;  // by slot, as is the next
  std::vector<Height> ceilings_;
  std::vector<Id> slots_;  // by id
  std::vector<Neighbor> found_;
  Merged merged_;
};

}  // namespace fasthclust
