#include "tree/cuts.hpp"

#include <algorithm>
#include <numeric>

namespace fasthclust {
namespace {

std::vector<Id> rows_deepest_first(const Hierarchy& tree) {
  std::vector<Id> rows{tree.row_of(tree.root())};
  rows.reserve(tree.rows());
  for (std::size_t next = 0; next < rows.size(); ++next) {
    const auto [left, right] = tree.children(tree.node_of(rows[next]));
    for (const Id child : {right, left}) {
      if (!tree.is_leaf(child)) rows.push_back(tree.row_of(child));
    }
  }
  std::ranges::reverse(rows);
  return rows;
}

}  // namespace

std::vector<Id> merge_turns(const Hierarchy& tree, TiedMerges ties) {
  const auto heights = tree.heights();
  std::vector<Id> turns(tree.rows());
  std::iota(turns.begin(), turns.end(), 0);
  const bool in_order = ties == TiedMerges::by_row
                            ? std::ranges::is_sorted(heights)
                            : std::ranges::adjacent_find(heights, std::greater_equal{}) == heights.end();
  if (in_order || tree.has_inversions()) return turns;

  std::vector<Id> rows = ties == TiedMerges::by_row ? turns : rows_deepest_first(tree);
  std::ranges::stable_sort(rows, {}, [&](Id row) { return heights[row]; });
  for (Id turn = 0; turn < tree.rows(); ++turn) turns[rows[turn]] = turn;
  return turns;
}

// A cluster is a run of the leaf order, which ends where the merge between two neighbours is not applied.
void cut_after_merges(const Hierarchy& tree, std::span<const Id> turns, std::span<const Index> counts, Index min_size,
                      Index first, Index* clusters, Team& team) {
  const Id n = tree.leaves();
  std::vector<Id> turn_after = tree.rows_between_leaves();
  for (Id& entry : turn_after) entry = turns[entry];
  turn_after.push_back(n);

  const Index cuts = std::ssize(counts);
  team.for_ranges(cuts, ceil_div(1 << 18, n), [&](Index begin, Index end, int) {
    std::vector<Id> run_at(n);
    std::vector<Id> run_begin(n + 1);
    std::vector<Id> number;
    for (Index cut = begin; cut < end; ++cut) {
      Id runs = 0;
      for (Id position = 0; position < n; ++position) {
        run_at[position] = runs;
        run_begin[runs + 1] = position + 1;
        runs += Id{turn_after[position] >= counts[cut]};
      }
      number.assign(runs, 0);
      Id numbered = 0;
      for (Id leaf = 0; leaf < n; ++leaf) {
        const Id run = run_at[tree.begin(leaf)];
        if (number[run] == 0 && run_begin[run + 1] - run_begin[run] >= min_size) number[run] = ++numbered;
        clusters[cut * n + leaf] = number[run] + first - 1;
      }
    }
    team.report(static_cast<double>(end) / static_cast<double>(cuts));
  });
}

void cut_below_size(const Hierarchy& tree, Index max_size, Index min_size, Index* clusters, Team& team) {
  std::vector<Id> turns(tree.rows());
  for (Id row = 0; row < tree.rows(); ++row) turns[row] = tree.size(tree.node_of(row)) - 1;
  const Index count = std::min<Index>(max_size, tree.leaves());
  cut_after_merges(tree, turns, {&count, 1}, min_size, 1, clusters, team);
}

}  // namespace fasthclust
