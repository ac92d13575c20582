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

  // Entry p is the row that joins the leaves at the positions p and p + 1. Each row occurs once.
  std::vector<Id> rows_between_leaves() const;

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
