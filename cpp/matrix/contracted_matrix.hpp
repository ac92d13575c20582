#pragma once

#include <vector>

#include "distance/dissimilarities.hpp"
#include "matrix/members.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// Clusters as the observations of a smaller problem. A dissimilarity costs one pass over the pairs across two
// clusters, and is symmetric only up to rounding.
class ContractedMatrix final : public Dissimilarities {
 public:
  ContractedMatrix(const Dissimilarities& source, const Members& members, const Team& team)
      : source_(source), members_(members), team_(team) {}

  Index size() const override { return members_.count(); }
  double pair(Id i, Id j) const override;
  std::unique_ptr<Columns> columns(std::span<const Id> ids) const override;
  double cost() const override;

  // All the dissimilarities. Unlike `pairwise`, it wastes nothing on the diagonal, where the large clusters meet.
  Buffer<double> condensed(Team& team) const;

 private:
  // The observations of some clusters, one cluster after another.
  struct Roster {
    std::vector<Index> starts{0};
    std::vector<Id> observations;
    std::vector<double> weights;
    std::vector<Id> owners;  // the place of each one's cluster

    Roster(const Members& members, std::span<const Id> ids);
  };
  class ClusterColumns;

  const Dissimilarities& source_;
  const Members& members_;
  const Team& team_;
};

}  // namespace fasthclust
