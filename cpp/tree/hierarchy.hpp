// A checked linkage matrix. Every operation on a tree starts from one of these.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "support/types.hpp"

namespace fasthclust {

// Nodes have SciPy's ids: leaves are below `leaves()`, and row r makes node `leaves() + r`. So children come before
// their parents, and a walk up or down the tree is a plain loop over the rows.
//
// The leaves under a node are consecutive in the leaf order, at the positions [begin(node), end(node)).
class Hierarchy {
 public:
  enum class Counts : std::uint8_t { checked, ignored };

  // Copies the `rows` x 4 matrix. Throws std::invalid_argument, naming the row, unless it describes one binary tree.
  Hierarchy(const double* linkage, Index rows, Counts counts);

  Id rows() const { return static_cast<Id>(heights_.size()); }
  Id leaves() const { return rows() + 1; }
  Id root() const { return 2 * rows(); }
  bool is_leaf(Id node) const { return node < leaves(); }
  Id row_of(Id node) const { return node - leaves(); }
  Id node_of(Id row) const { return row + leaves(); }

  // The left child, then the right one.
  std::array<Id, 2> children(Id node) const { return children_[row_of(node)]; }
  double height(Id node) const { return heights_[row_of(node)]; }
  Id size(Id node) const { return sizes_[node]; }
  Id begin(Id node) const { return begins_[node]; }
  Id middle(Id node) const { return begin(children(node)[1]); }
  Id end(Id node) const { return begin(node) + size(node); }

  // Whether some merge lies below one of its children.
  bool has_inversions() const { return has_inversions_; }
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }

  std::span<const double> heights() const { return heights_; }
  std::span<const Id> sizes() const { return sizes_; }
  std::span<const Id> begins() const { return begins_; }

  // The leaves from left to right.
  std::vector<Id> leaf_order() const;

  // Each node's parent, and `no_id` for the root.
  std::vector<Id> parents() const;

  // How many merges lie above each node.
  std::vector<Id> depths() const;

  // Entry p is the row that joins the leaves at the positions p and p + 1. Each row occurs once.
  std::vector<Id> rows_between_leaves() const;

  // Swaps the children of each inner node for which `wanted(node)` is true. It is asked from the root down, when
  // `begin(node)` is already the node's new position.
  template <class Wanted>
  void swap_children_where(const Wanted& wanted) {
    for (Id node = root(); !is_leaf(node); --node) {
      const bool swap = wanted(node);
      const Id left = children(node)[swap];
      const Id right = children(node)[!swap];
      children_[row_of(node)] = {left, right};
      begins_[left] = begin(node);
      begins_[right] = begin(node) + size(left);
    }
  }

  // A value for every node, from those of the leaves and `combine(left value, right value)`.
  template <class T, class Combine>
  std::vector<T> reduce(std::span<const T> leaf_values, const Combine& combine) const {
    std::vector<T> values(leaf_values.begin(), leaf_values.end());
    values.resize(root() + 1);
    for (Id node = leaves(); node <= root(); ++node) {
      values[node] = combine(values[children(node)[0]], values[children(node)[1]]);
    }
    return values;
  }

  // The linkage matrix of the tree on the leaves that are kept, which keep their order of ids.
  std::vector<double> pruned_linkage(std::span<const bool> kept) const;

  // Writes the whole linkage matrix.
  void write_linkage(double* linkage) const;

 private:
  std::vector<std::array<Id, 2>> children_;
  std::vector<double> heights_;
  std::vector<Id> sizes_;
  std::vector<Id> begins_;
  bool has_inversions_ = false;
  double lowest_ = infinity;
  double highest_ = -infinity;
};

}  // namespace fasthclust
