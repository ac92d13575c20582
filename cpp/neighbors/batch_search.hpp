// The search for near clusters among many features: these queries against all the live clusters.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "points/centroids.hpp"
#include "support/neighbor.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

class Engine;

class BatchSearch {
 public:
  // Gets a query's candidates, in any order, each with a lower bound on `Centroids::distance`. No other cluster is
  // nearer than `floor`, which is infinite if there is no other. Threads call it at once, for different queries.
  using Receiver = std::function<void(Id query, std::span<const Neighbor> candidates, double floor)>;

  virtual ~BatchSearch() = default;

  // Finds, for each query, the `length` clusters outside its group with the least bounds. The answers depend on the
  // clusters alone, and not on the threads. If the queries are all the live clusters, it reports its progress.
  virtual void search(std::span<const Id> queries, Index length, const Receiver& receive) = 0;

  // Follows merges that the centroids have made, in which `a` is gone and `b` is kept. If `a` is no_id, only the size
  // of `b` has changed.
  virtual void follow(std::span<const Merge> merges) = 0;

  // Each cluster starts in a group of its own. `groups` has an entry for each cluster.
  virtual void regroup(std::span<const Id> groups) = 0;
};

// With an engine, the large batches are searched there. The answers are the same.
std::unique_ptr<BatchSearch> make_batch_search(const Centroids& centroids, Team& team, Engine* engine = nullptr);

}  // namespace fasthclust
