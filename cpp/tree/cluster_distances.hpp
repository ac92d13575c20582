// Distances from observations to whole clusters, in linear memory.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

// The true dissimilarity, with any rescaling undone. Throws BadPair unless it is finite.
double finite_distance(const Dissimilarities& source, Id i, Id j);

// It refers to both of its arguments. Each cluster lists its members in rising order.
class ClusterDistances {
 public:
  // A good number of rows for one call of `sums`.
  static constexpr Index strip_rows = 64;

  ClusterDistances(const Dissimilarities& source, std::span<const std::vector<Id>> clusters, Team& team);

  // For each row, the sums of its distances to the members of the clusters [first, last). Any thread may call this.
  // Throws BadPair at a dissimilarity that is not finite.
  std::vector<double> sums(std::span<const Id> rows, Index first, Index last, const Team& team) const;

  // For each observation, the mean distance to the other members of its cluster; 0 if there are none. With `wanted`,
  // only in the clusters that it lists.
  std::vector<double> means_within(Team& team) const;
  std::vector<double> means_within(std::span<const Id> wanted, Team& team) const;

 private:
  void find_centroids(Team& team);
  void sum_by_centroids(std::span<const Id> rows, Index first, Index last, double* out, const Team& team) const;
  void sum_by_pairs(std::span<const Id> rows, Index first, Index last, double* out, const Team& team) const;

  const Dissimilarities& source_;
  std::span<const std::vector<Id>> clusters_;

  // Under cosine and correlation a distance is half a square, so a cluster's centroid and spread give its sums.
  Embedding unit_rows_{};
  std::vector<double> centroids_;
  std::vector<double> spreads_;  // the sum of the members' squared distances to the centroid

  // Otherwise the members are columns, cluster after cluster.
  std::vector<Id> members_;
  std::vector<Index> starts_;
  std::unique_ptr<Columns> columns_;
};

}  // namespace fasthclust
