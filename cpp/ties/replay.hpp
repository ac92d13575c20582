// The peer's own bits for the dissimilarity of any two clusters, without its matrix.
//
// Between two observations they are the source's. Otherwise the peer last wrote the entry when the younger cluster was
// made, from the entries of its two parts, so replaying those updates gives the same bits in |A| |B| steps.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "distance/checked_view.hpp"
#include "formulas/lance_williams.hpp"
#include "formulas/ties.hpp"

namespace fasthclust {

// A dissimilarity up to rounding, with the two nodes that it lies between. Without nodes it is a mere bound.
struct Height {
  double value = infinity;
  Id a = no_id;
  Id b = no_id;

  explicit operator double() const { return value; }
  bool joins_same(const Height& other) const { return std::minmax(a, b) == std::minmax(other.a, other.b); }
};

class Replay {
 public:
  // Nodes are numbered as in a linkage matrix: the observations, and then the merges in the peer's order.
  struct Node {
    Id lower = no_id;  // the part that had the lower slot
    Id higher = no_id;
    Id parent = no_id;
    Id slot = no_id;
    Id size = 1;
    bool is_remembered = false;  // whether any of its dissimilarities is
    double height = -1;          // the peer's, once it has been replayed
    // Of an observation: the first of its copies. Of a merge: that of the last observation that it was measured
    // against. All copies are equally far from it, so that two runs of copies take |A| + |B| steps.
    Id original = no_id;
    double to_original = 0;
  };

  // `budget` is in nanoseconds, roughly. With none, it only keeps the record, and heights compare as they are.
  Replay(const CheckedView& view, Update rule, double budget, const Team& team);

  Update rule() const { return rule_; }
  Index leaves() const { return view_.size(); }
  Index nodes() const { return std::ssize(nodes_); }
  const Node& operator[](Id node) const { return nodes_[node]; }

  // For two observations that are equally far from every other, bit for bit.
  void mark_copy(Id copy, Id original) { nodes_[copy].original = original; }

  // Records the next merge, and returns its node.
  Id join(Id a, Id b, Id slot);

  // For nodes that were live at the same time.
  double distance(Id a, Id b);
  double height(Id node);

  // Negative, zero or positive, as the peer would find `g` below, equal to or above `h`.
  int compare(const Height& g, const Height& h) {
    if (is_active_ && are_close(g.value, h.value) && g.a != no_id && h.a != no_id && g.value != 0) {
      return g.joins_same(h) ? 0 : sign_of(distance(g.a, g.b), distance(h.a, h.b));
    }
    return sign_of(g.value, h.value);
  }

  // Once the budget is spent, the answers mean nothing.
  bool is_active() const { return is_active_; }
  void spend(double nanoseconds) { budget_ -= nanoseconds; }
  bool is_spent() const { return budget_ < 0; }

 private:
  struct Task {
    Id younger;
    Id older;
    int steps_done;
  };

  static int sign_of(double a, double b) { return int{a > b} - int{a < b}; }
  static std::uint64_t key_of(const Task& task) {
    return std::uint64_t(task.younger) << 32 | std::uint64_t(task.older);
  }
  void ask(Id a, Id b);

  const CheckedView& view_;
  Update rule_;
  double budget_;
  bool is_active_;
  double pair_cost_;
  const Team& team_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, double> remembered_;
  std::vector<Task> tasks_;  // A tree may be too deep for recursion.
  std::vector<double> answers_;
};

}  // namespace fasthclust
