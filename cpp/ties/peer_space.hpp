#pragma once

#include <vector>

#include "neighbors/point_space.hpp"
#include "ties/replay.hpp"

namespace fasthclust {

// A space of points whose answers are the peer's. Where one neighbour is clearly the nearest, the index has the
// answer. Where several lie within rounding, their bits are replayed, and the lowest slot wins among equals.
class PeerSpace {
 public:
  // `height.a` is the node that asked, and `height.b` that of cluster `id` or of its next copy.
  struct Link {
    Height height;
    Id id = no_id;  // no_id if only a bound is known
    bool tied = false;
  };

  // `takes_root` says that the peer works on distances where the space has their squares.
  PeerSpace(PointSpace& space, Replay& replay, bool takes_root, Team& team);

  PointSpace& points() { return space_; }
  Neighborhood& neighborhood() { return space_.neighborhood(); }
  Replay& replay() { return replay_; }
  Id node(Id x) const { return nodes_[x]; }
  Id slot(Id x) const { return replay_[nodes_[x]].slot; }
  double value_of(double distance) const;

  // From what the neighbourhood last found for x.
  Link link(Id x);

  // The same for all the neighbours within rounding of the nearest. The result lasts until the next call.
  std::span<const Link> rivals(Id x);

  // Makes sure that the neighbourhood knows the nearest of x among all the clusters.
  void look_around(Id x);

  // Merges two clusters into `slot`, and returns the id that is kept.
  Id merge(Id x, Id y, const Height& height, Id slot);

  // Records merges that the points have made already, each into the higher slot. Returns them in the peer's terms.
  Merges adopt(const Merges& made);

  // The lowest copy of x's point that is still alone, or no_id. The copies below it have merged into x.
  Id next_copy(Id x) const { return next_copies_.empty() ? no_id : next_copies_[x]; }
  void merge_next_copy(Id x, Id slot);
  void merge_all_copies();  // in the order of DistinctPoints::merges

  // The ties may be too many, or the distances too small, for replaying to be the way. Or sets of points may have
  // outgrown the index while they are still too many to store their matrix.
  bool has_given_up() const { return replay_.is_spent() || has_outgrown_index(); }
  void give_up_at_a_tie() { gives_up_at_a_tie_ = true; }
  bool has_outgrown_index() const { return huge_merges_left_ < 0; }

  // Gives the merges whose heights lie within rounding of another's the peer's heights. `merges` are the peer's, in
  // its order. They are sorted as SciPy sorts them if `sort` says so, and otherwise only neighbours are compared.
  void settle_heights(Merges& merges, bool sort);

 private:
  void record(const Merge& merge, Id slot);
  void contract_if_ready();

  PointSpace& space_;
  Replay& replay_;
  bool takes_root_;
  Team& team_;
  std::vector<Id> nodes_;  // by id, as is the next
  std::vector<Id> next_copies_;
  std::vector<Neighbor> found_;
  std::vector<Link> rivals_;
  bool gives_up_at_a_tie_ = false;
  bool is_contracted_ = false;
  Index huge_merges_left_ = 64;
};

}  // namespace fasthclust
