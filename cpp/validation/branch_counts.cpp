#include "validation/branch_counts.hpp"

#include <algorithm>
#include <memory>

#include "distance/stored_matrix.hpp"
#include "support/resources.hpp"
#include "tree/merges.hpp"

namespace fasthclust {
namespace {

// For each row of a tree, how many other trees have a branch with the same leaves (Day 1985, J. Classification 2:7).
class BranchTally {
 public:
  explicit BranchTally(const Hierarchy& tree);

  // Takes a valid linkage matrix over the same leaves.
  void add(const double* linkage);

  const std::vector<Index>& counts() const { return counts_; }

 private:
  struct Span {
    Id begin;
    Id end;
  };

  const Hierarchy& tree_;
  // Only one right child (or the root) begins at a position in the leaf order, and only one left child ends there.
  std::vector<Id> by_begin_;
  std::vector<Id> by_end_;
  std::vector<Span> spans_;  // the positions that each node of the other tree reaches across
  std::vector<Index> counts_;
};

BranchTally::BranchTally(const Hierarchy& tree)
    : tree_(tree),
      by_begin_(tree.leaves(), no_id),
      by_end_(tree.leaves() + 1, no_id),
      spans_(tree.root() + 1),
      counts_(tree.rows()) {
  by_begin_[0] = tree.root();
  for (Id row = 0; row < tree.rows(); ++row) {
    const auto [left, right] = tree.children(tree.node_of(row));
    by_end_[tree.end(left)] = left;
    by_begin_[tree.begin(right)] = right;
  }
  for (Id leaf = 0; leaf < tree.leaves(); ++leaf) spans_[leaf] = {tree.begin(leaf), tree.end(leaf)};
}

void BranchTally::add(const double* linkage) {
  for (Id row = 0; row < tree_.rows(); ++row, linkage += 4) {
    const Span a = spans_[static_cast<Id>(linkage[0])];
    const Span b = spans_[static_cast<Id>(linkage[1])];
    const Span span = spans_[tree_.node_of(row)] = {std::min(a.begin, b.begin), std::max(a.end, b.end)};
    if (span.end - span.begin != linkage[3]) continue;
    for (const Id node : {by_begin_[span.begin], by_end_[span.end]}) {
      if (node != no_id && tree_.size(node) == span.end - span.begin) ++counts_[tree_.row_of(node)];
    }
  }
}

struct Workspace {
  Workspace(const Hierarchy& tree, const ResampledTable& table)
      : resampled(table), distances(pair_count(table.rows)), linkage(4 * (table.rows - 1)), tally(tree) {}

  ResampledDistances resampled;
  std::vector<double> distances;
  std::vector<double> linkage;
  BranchTally tally;
};

}  // namespace

std::vector<Index> count_branches(const Hierarchy& tree, const ResampledTable& table, const Draws& draws,
                                  const Options& options, Team& team) {
  constexpr Index group = ResampledDistances::replicates;
  const Index groups = ceil_div(draws.replicates, group);
  require_memory(static_cast<double>(std::min<Index>(team.size(), groups)) * table.workspace_bytes());
  std::vector<std::unique_ptr<Workspace>> workspaces(team.size());
  team.for_ranges(draws.replicates, group, [&](Index begin, Index end, int thread) {
    if (!workspaces[thread]) workspaces[thread] = std::make_unique<Workspace>(tree, table);
    Workspace& own = *workspaces[thread];
    own.resampled.resample(draws.features + begin * draws.size, end - begin, draws.size, team);
    const StoredMatrix matrix(own.distances.data(), table.rows, StoredMatrix::Layout::condensed);
    Team alone = team.solo();
    for (Index replicate = 0; replicate < end - begin; ++replicate) {
      team.checkpoint();
      if (!own.resampled.read(replicate, own.distances.data())) continue;
      write_linkage(cluster(matrix, options, alone), own.linkage.data());
      own.tally.add(own.linkage.data());
    }
  });
  std::vector<Index> counts(tree.rows());
  for (const auto& own : workspaces) {
    for (Index row = 0; own && row < tree.rows(); ++row) counts[row] += own->tally.counts()[row];
  }
  return counts;
}

}  // namespace fasthclust
