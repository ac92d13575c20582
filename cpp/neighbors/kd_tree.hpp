// The spatial index for few features. Its nodes have 16 children, which a search tests with one pass of vector code.
// Boxes follow the centres as they move, and the tree is built afresh when half of its clusters are gone.
#pragma once

#include <vector>

#include "points/centroids.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

class KdTree {
 public:
  // The centroids must be in the order of `sort_into_kd_order`.
  KdTree(const Centroids& centroids, Team& team);

  // Offers the probe every cluster in its reach. Threads may search at once.
  void search(Probe& probe) const;

  // As in BatchSearch.
  void follow(std::span<const Merge> merges);
  void regroup(std::span<const Id> groups);

  // Where the centroids have no terms: a reach with slope 1 then holds the clusters whose ball holds the probe.
  void set_squared_radius(Id x, double square);

 private:
  // One child's column in its node. A point is a box whose edges are the same rows.
  struct Entry {
    double* column;
    Index upper_offset;

    double& term() const { return column[0]; }
    double& group() const { return column[KdView::fan_out]; }
    double& lower(Index k) const { return column[(2 + k) * KdView::fan_out]; }
    double& upper(Index k) const { return column[(2 + k) * KdView::fan_out + upper_offset]; }
  };

  Entry entry(int level, Index child) const;
  void build();
  void write_point(Index place);
  bool fit_box(int level, Index child);  // says whether that changed it
  void fit_ancestors(Index place);
  template <class Body>
  void for_each_child(int level, const Body& body);

  const Centroids& centroids_;
  Team& team_;
  const SearchKernels& kernels_;
  std::vector<Id> ids_;  // by place; no_id once gone
  Buffer<Id> places_;
  Index live_;
  std::vector<double> radii_;  // by id; if there are any, they take the place of the terms
  std::vector<Index> counts_;  // of the children at each level
  Buffer<double> nodes_;
  KdView view_{};
};

}  // namespace fasthclust
