// From the merges that an algorithm records to SciPy's linkage matrix.
#pragma once

#include <span>
#include <vector>

#include "support/team.hpp"
#include "support/types.hpp"

namespace fasthclust {

// Joins the cluster that holds observation `a` and the one that holds `b`.
struct Merge {
  Id a;
  Id b;
  double height;
};

using Merges = std::vector<Merge>;

// Where an algorithm that merges in order may stop: after so many merges, or before the first above a height.
struct Cut {
  Index merges = std::numeric_limits<Index>::max();
  double height = infinity;

  bool wants_more(const Merges& made, double next_height) const {
    return std::ssize(made) < merges && next_height <= height;
  }
};

inline void append(Merges& merges, const Merges& more) { merges.insert(merges.end(), more.begin(), more.end()); }

// For merges that were found in a smaller problem, whose observation k is `names[k]`.
inline void rename(Merges& merges, std::span<const Id> names) {
  for (Merge& merge : merges) merge = {names[merge.a], names[merge.b], merge.height};
}

// Stable, so merges of equal height keep their order.
void sort_by_height(Merges& merges, Team& team);

// Fills the rows (smaller id, larger id, height, size) of a linkage matrix with all n - 1 merges, in their order.
void write_linkage(const Merges& merges, double* linkage);

}  // namespace fasthclust
