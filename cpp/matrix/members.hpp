// Clusters as lists of observations. Unrolling Lance and Williams's updates gives complete, average and weighted
// linkage directly: the greatest or a weighted mean of the pairs across two clusters.
#pragma once

#include <span>
#include <vector>

#include "formulas/lance_williams.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// The clusters that some merges leave, by falling number of members.
class Members {
 public:
  struct Member {
    Id observation;
    double weight;  // A cluster's add up to 1.
  };

  // Cluster x starts as `copies[rows[x]]` copies of observation `rows[x]`, or as one if `copies` is empty.
  // In each merge, `a` is gone and `b` is kept.
  Members(Update rule, std::span<const Id> rows, std::span<const Id> copies, const Merges& merges);

  Update rule() const { return rule_; }
  Index count() const { return std::ssize(ids_); }
  Index total() const { return std::ssize(members_); }
  std::span<const Member> operator[](Index c) const {
    return {&members_[starts_[c]], members_.data() + starts_[c + 1]};
  }

  // What the merges call each cluster, and its size with all copies.
  std::span<const Id> ids() const { return ids_; }
  std::span<const double> sizes() const { return sizes_; }

 private:
  Update rule_;
  std::vector<Id> ids_;
  std::vector<double> sizes_;
  std::vector<Index> starts_{0};
  std::vector<Member> members_;
};

}  // namespace fasthclust
