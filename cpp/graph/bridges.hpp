// scikit-learn completes a graph by a bridge for every two components: an edge between their closest observations.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "distance/dissimilarities.hpp"
#include "graph/box_forest.hpp"
#include "graph/edges.hpp"

namespace fasthclust {

// Lists the bridges, with their dissimilarities as heights. It refers to its arguments.
class Bridges {
 public:
  Bridges(const Components& components, const Dissimilarities& source, Team& team);

  // Appends those from each component in [first, last) to all the earlier ones, in order.
  void append_to(Edges& edges, Index first, Index last) const;

  // Calls see(first, last) for runs of components that together have all the bridges, and each a few megabytes.
  template <class See>
  void for_each_run(const See& see) const {
    const Index most = std::max<Index>(1 << 18, 4 * std::ssize(components_.members()));
    for (Index first = 1, last = 1; first < components_.count(); first = last) {
      while (last < components_.count() && pair_count(last) - pair_count(first) < most) ++last;
      see(first, last);
    }
  }

 private:
  void search_all_pairs(Index first, Index last, Edge* bridges) const;

  const Components& components_;
  const Dissimilarities& source_;
  Team& team_;
  std::optional<BoxForest> forest_;
  std::unique_ptr<Columns> columns_;  // if there is no forest
};

}  // namespace fasthclust
