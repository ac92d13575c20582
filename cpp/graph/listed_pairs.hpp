#pragma once

#include <vector>

#include "distance/dissimilarities.hpp"
#include "graph/edges.hpp"
#include "support/packed_double.hpp"

namespace fasthclust {

struct Link {
  Id neighbor;
  PackedDouble distance;
};

// Dissimilarities of which some are listed, and all the others have one value that none of those exceeds.
class ListedPairs final : public Dissimilarities {
 public:
  // A pair may be listed more than once, in either order. Throws BadPair if its values differ by more than `tolerance`.
  ListedPairs(const Entries& entries, double absent, double tolerance, Team& team);

  Index size() const override { return std::ssize(links_); }
  double pair(Id i, Id j) const override;
  std::unique_ptr<Columns> columns(std::span<const Id> ids) const override;
  double cost() const override { return 0.4 + 40 * static_cast<double>(count_) / static_cast<double>(size() * size()); }

  double absent() const { return absent_; }

  // These hold only the pairs below `absent`, in order.
  Index count() const { return count_; }
  std::span<const Link> links(Id x) const { return links_[x]; }
  Edges edges(Team& team) const;

 private:
  double absent_;
  Index count_ = 0;
  std::vector<std::vector<Link>> links_;
};

}  // namespace fasthclust
