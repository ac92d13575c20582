// SciPy's flat clusters: the largest subtrees that meet a criterion, which has a value for each row.
#pragma once

#include <span>
#include <vector>

#include "support/team.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {

// For each row, the greatest value among it and the rows below it.
std::vector<double> subtree_maxima(const Hierarchy& tree, std::span<const double> values);

// Each leaf's cluster, where a cluster is a highest node whose value is at most the threshold, or else a leaf.
// They are numbered from 1 as SciPy does: depth first and from the left, but inner nodes before leaves.
std::vector<Id> clusters_within(const Hierarchy& tree, std::span<const double> criterion, double threshold);

// The threshold that SciPy finds for at most `most` >= 1 clusters, by bisecting the rows.
double threshold_for_count(const Hierarchy& tree, std::span<const double> criterion, Index most);

// Writes four numbers a row: the mean, standard deviation and count of the heights in the `depth` levels from that
// merge down, and the merge's own height as a z-score among them.
void inconsistency(const Hierarchy& tree, Index depth, double* statistics, Team& team);

}  // namespace fasthclust
