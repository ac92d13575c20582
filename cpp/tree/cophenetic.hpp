// The cophenetic distance of two leaves is the height of the merge that joins them.
#pragma once

#include <span>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {

void cophenetic_distances(const Hierarchy& tree, double* condensed, Team& team);

// The functions below take linear memory. A pair of leaves has the entry in `scores` of the row that joins it, and
// the scores have mean 0 and a sum of squares of 1 over the pairs.

// Pearson's correlation between the scores and the dissimilarities, or NaN if those are constant. Throws BadPair.
double correlate_with_distances(const Hierarchy& tree, std::span<const double> scores,
                                const Dissimilarities& dissimilarities, Team& team);

// Pearson's correlation between two trees' scores. Leaf i of `first` is leaf `partners[i]` of `second`.
double correlate_trees(const Hierarchy& first, std::span<const double> first_scores, const Hierarchy& second,
                       std::span<const double> second_scores, std::span<const Index> partners, Team& team);

}  // namespace fasthclust
