#pragma once

#include <numeric>

#include "support/buffer.hpp"
#include "support/types.hpp"

namespace fasthclust {

// Disjoint sets in which the caller chooses the root.
class UnionFind {
 public:
  explicit UnionFind(Index size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  bool is_root(Id x) const { return parent_[x] == x; }

  Id find(Id x) {
    while (!is_root(x)) {
      parent_[x] = parent_[parent_[x]];
      x = parent_[x];
    }
    return x;
  }

  // Leaves the paths as they are, so several threads may call it at once.
  Id peek(Id x) const {
    while (!is_root(x)) x = parent_[x];
    return x;
  }

  const Id* entry(Id x) const { return &parent_[x]; }

  void attach(Id old_root, Id root) { parent_[old_root] = root; }

 private:
  Buffer<Id> parent_;
};

}  // namespace fasthclust
