// Ward and single linkage use only bridges between near clusters. With few features a k-d tree offers the near
// clusters, and a bridge is worked out only to see whether it joins them, so the work need not grow with the pairs of
// components.
#pragma once

#include <exception>
#include <vector>

#include "graph/box_forest.hpp"
#include "neighbors/kd_tree.hpp"
#include "support/union_find.hpp"

namespace fasthclust {

// So many near clusters have no bridge between them that it is quicker to list all the bridges.
struct TooFewBridgesNear : std::exception {};

// Clusters of observations in a k-d tree, in which each has the place of one of its members.
class NearBridges {
 protected:
  NearBridges(const Components& components, const Embedding& points, Update rule, Team& team);

  // Calls see(place, cost) for the places outside `group` that cost less than `limit`, which it may lower.
  template <class See>
  void search(Id x, Id group, const double& limit, const See& see);

  Edge bridge(Id component, Id other);
  void spend(Index steps);

  const Components& components_;
  std::vector<Id> observations_;  // by place
  std::vector<Id> places_;
  Centroids centroids_;
  KdTree tree_;

 private:
  BoxForest forest_;
  Index steps_left_;
  Index steps_per_search_;
};

// The bridges that a minimum spanning tree of the completed graph needs besides `edges`, without their heights.
Edges spanning_bridges(const Components& components, const Embedding& points, const Edges& edges, Team& team);

// Follows the merges of Ward linkage. A cluster is named by any of its observations.
class WardBridges : NearBridges {
 public:
  WardBridges(const Components& components, const Embedding& points, Team& team);

  // The cheapest cluster with a bridge to that of x, or no_id unless it is cheaper than `limit` beyond rounding.
  Id cheapest(Id x, double limit);
  void merge(Id x, Id y);

 private:
  struct Part {
    Id component;
    Id size;
  };
  struct Cluster {
    std::vector<Part> parts;  // in order
    bool has_whole_component;
  };

  bool are_bridged(Id x, Id y);

  UnionFind sets_;  // of places
  std::vector<Cluster> clusters_;
};

}  // namespace fasthclust
