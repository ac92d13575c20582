// Flat clusters from a tree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/team.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {

// How merges of equal height are ordered.
enum class TiedMerges : std::uint8_t {
  by_row,         // R's cutree
  deepest_first,  // SciPy's cut_tree: the reverse of a breadth-first walk that visits right children first
};

// Each row's turn when the merges are applied from the lowest up. With inversions that is the order of the rows.
std::vector<Id> merge_turns(const Hierarchy& tree, TiedMerges ties);

// For each count, applies that many merges and writes each leaf's cluster, `leaves()` numbers a cut. Clusters are
// numbered from `first` by first appearance among the leaves. Those under `min_size` all get `first - 1`.
void cut_after_merges(const Hierarchy& tree, std::span<const Id> turns, std::span<const Index> counts, Index min_size,
                      Index first, Index* clusters, Team& team);

// The largest branches of at most `max_size` leaves, numbered from 1 as above.
void cut_below_size(const Hierarchy& tree, Index max_size, Index min_size, Index* clusters, Team& team);

}  // namespace fasthclust
