// Finds the nodes of other trees that have the same leaves as a node of one tree, in linear time.
// Day (1985), "Optimal algorithms for comparing trees with labeled leaves", Journal of Classification 2:7.
#pragma once

#include <span>
#include <vector>

#include "tree/hierarchy.hpp"

namespace fasthclust {

class CladeMatcher {
 public:
  // Leaf i of the other trees is leaf `partners[i]` of this one, or without partners leaf i.
  explicit CladeMatcher(const Hierarchy& tree, std::span<const Index> partners = {});

  // For each row of a valid linkage matrix, the node of `tree` with the same leaves, or `no_id`. The result lasts until
  // the next call.
  std::span<const Id> match(const double* linkage);

 private:
  struct Span {
    Id begin;
    Id end;
  };

  const Hierarchy& tree_;
  // Only one right child (or the root) begins at a position in the leaf order, and only one left child ends there.
  std::vector<Id> by_begin_;
  std::vector<Id> by_end_;
  std::vector<Span> spans_;  // the positions that each node of the other tree reaches across
  std::vector<Id> matches_;
};

}  // namespace fasthclust
