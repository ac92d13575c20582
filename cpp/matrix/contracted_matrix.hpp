#pragma once

#include <vector>

#include "matrix/members.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// The live clusters as observations of a smaller problem. A dissimilarity costs one pass over the pairs across two
// clusters, and is symmetric only up to rounding.
class Summary final : public Dissimilarities {
 public:
  Summary(const CheckedView& view, const Members& members, const Team& team);

  Index size() const override { return std::ssize(clusters_); }
  double pair(Id i, Id j) const override { return members_.distance(clusters_[i], clusters_[j], infinity); }
  std::unique_ptr<Columns> columns(std::span<const Id> ids) const override;
  double cost() const override;

  // All the dissimilarities. Unlike `pairwise`, it wastes nothing on the diagonal, where the large clusters meet.
  Buffer<double> condensed(Team& team) const;

  std::span<const Id> clusters() const { return clusters_; }
  std::vector<double> sizes() const;

 private:
  // The observations of some clusters, one cluster after another.
  struct Roster {
    std::vector<Index> starts{0};
    std::vector<Id> observations;
    std::vector<double> weights;
    std::vector<Id> owners;  // the place of each one's cluster

    Roster(const Summary& summary, std::span<const Id> ids);
  };
  class ClusterColumns;

  const CheckedView& view_;
  const Members& members_;
  const Team& team_;
  std::vector<Id> clusters_;  // by falling size, which makes the loops over members predictable
};

}  // namespace fasthclust
