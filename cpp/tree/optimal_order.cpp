// The dynamic programme of Bar-Joseph, Gifford and Jaakkola (2001), in min-plus algebra.
//
// Let M(v) hold the length of the shortest order of the leaves under v for each first and last leaf, which lie under
// different children. With children a and b, and D their dissimilarities, the orders from a to b give
//
//     M(v) = M(a) D M(b),
//
// and the others its transpose. Tabulating that takes cubic time, most of it near the root. But the root needs only
// the product of each child's M with a few vectors, and x M(v) = ((x M(a)) D) M(b) takes no table of v. Each level
// that goes without tables doubles the vectors, so a cost model chooses where the tables stop.
#include "tree/optimal_order.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "support/resources.hpp"
#include "tree/pair_blocks.hpp"

namespace fasthclust {
namespace {

using Lengths = std::vector<double>;  // one for each leaf under some node, by position

// Which rows get a table. The costs are rough nanoseconds.
class Plan {
 public:
  explicit Plan(const Hierarchy& tree) : tree_(tree), table_costs_(tree.root() + 1), tabulated_(tree.rows(), true) {
    const auto pairs = [&](Id node) { return tree.is_leaf(node) ? 0 : static_cast<double>(pairs_joined(tree, node)); };
    for (Id node = tree.leaves(); node <= tree.root(); ++node) {
      const auto [a, b] = tree.children(node);
      const double terms = 2 * (pairs(a) * tree.size(b) + pairs(b) * tree.size(a));
      table_costs_[node] = table_costs_[a] + table_costs_[b] + 0.05 * terms + pairs(node);
    }
    tabulated_.back() = false;
    for (const Id child : tree.children(tree.root())) choose(child, 1);
    for (Id node = tree.root(); !tree.is_leaf(node); --node) {
      for (const Id child : tree.children(node)) {
        if (tabulated_[tree.row_of(node)] && !tree.is_leaf(child)) tabulated_[tree.row_of(child)] = true;
      }
    }
  }

  const std::vector<bool>& tabulated() const { return tabulated_; }

 private:
  // The least cost of multiplying M(node) by this many vectors. Their limit bounds the recursion, here and in `extend`.
  double choose(Id node, double vectors) {
    constexpr double most_vectors = 1 << 10;
    if (tree_.is_leaf(node)) return 0;
    const double products = vectors * (0.5 * static_cast<double>(pairs_joined(tree_, node)) + 400);
    const auto [a, b] = tree_.children(node);
    const double below = vectors < most_vectors ? choose(a, 2 * vectors + 1) + choose(b, 2 * vectors + 1) : infinity;
    tabulated_[tree_.row_of(node)] = table_costs_[node] <= below;
    return products + std::min(table_costs_[node], below);
  }

  const Hierarchy& tree_;
  std::vector<double> table_costs_;  // of a node and all below it
  std::vector<bool> tabulated_;
};

// Works on a tree whose smaller children are on the left, so that every block has long rows.
class Solver {
 public:
  Solver(const Hierarchy& tree, const std::vector<bool>& tabulated, const Dissimilarities& dissimilarities, Team& team)
      : tree_(tree),
        tabulated_(tabulated),
        team_(team),
        distances_(tree, std::vector<bool>(tree.rows(), true)),
        tables_(tree, tabulated) {
    distances_.load(dissimilarities, loading_share, team);
    tabulate_all();
  }

  // For each row, the child that comes first in the best order that begins in the root's child `start`.
  std::vector<Id> first_children(Id start) {
    std::vector<Id> first_child(tree_.rows());
    const auto [a, b] = children_from(tree_.root(), tree_.begin(start));
    first_child.back() = a;
    const auto [last_of_a, first_of_b] =
        best_link(tree_.root(), a, extend(a, Lengths(tree_.size(a))), extend(b, Lengths(tree_.size(b))));
    std::vector<Stretch> pending{{a, best_position(a, lengths_from(a, last_of_a)), last_of_a},
                                 {b, first_of_b, best_position(b, lengths_from(b, first_of_b))}};
    while (!pending.empty()) {
      const auto [node, first, last] = pending.back();
      pending.pop_back();
      if (tree_.is_leaf(node)) continue;
      const auto [early, late] = children_from(node, first);
      first_child[tree_.row_of(node)] = early;
      const auto [before, after] = best_link(node, early, lengths_from(early, first), lengths_from(late, last));
      pending.push_back({early, first, before});
      pending.push_back({late, after, last});
    }
    return first_child;
  }

 private:
  static constexpr double loading_share = 0.4;
  static constexpr double tabulating_share = 0.4;
  static constexpr Id strip_rows = 64;

  // A node with the positions of its first and last leaf in the best order.
  struct Stretch {
    Id node;
    Id first;
    Id last;
  };

  // The child that holds `position`, and then the other.
  std::array<Id, 2> children_from(Id node, Id position) const {
    const auto [left, right] = tree_.children(node);
    return position < tree_.middle(node) ? std::array{left, right} : std::array{right, left};
  }

  // Nodes that lie equally far above their deepest leaf do not depend on each other.
  void tabulate_all() {
    const std::vector<Id> zeros(tree_.leaves());
    const auto levels = tree_.fold(std::span(zeros), [](Id a, Id b) { return std::max(a, b) + 1; });
    std::vector<std::vector<std::pair<Id, Id>>> strips(levels.back());
    double total = 0;
    for (Id node = tree_.leaves(); node < tree_.root(); ++node) {
      if (!tabulated_[tree_.row_of(node)]) continue;
      for (Id top = 0; top < tree_.size(tree_.children(node)[0]); top += strip_rows) {
        strips[levels[node]].emplace_back(node, top);
        total += tree_.size(node);
      }
    }
    std::vector<std::vector<double>> scratch(team_.size());
    double done = 0;
    for (const auto& level : strips) {
      team_.for_each(std::ssize(level), [&](Index task, int thread) {
        tabulate_strip(level[task].first, level[task].second, scratch[thread]);
      });
      for (const auto& strip : level) done += tree_.size(strip.first);
      if (total > 0) team_.report(loading_share + tabulating_share * done / total);
    }
  }

  // Fills the rows of M(node) from `top`.
  void tabulate_strip(Id node, Index top, std::vector<double>& scratch) {
    const auto [a, b] = tree_.children(node);
    const Index rows = std::min<Index>(strip_rows, tree_.size(a) - top);
    const Block out = tables_.of(node).some_rows(top, rows);
    const Block links = distances_.of(node);
    if (tree_.is_leaf(b)) return out.fill(*links.data);  // Then the smaller child is a leaf too.

    Block reach = links;  // M(a) D
    if (!tree_.is_leaf(a)) {
      scratch.assign(rows * out.columns, infinity);
      reach = {scratch.data(), rows, out.columns, out.columns};
      const Block table = tables_.of(a);
      const Index upper = std::clamp<Index>(table.rows - top, 0, rows);
      if (upper > 0) {
        min_plus(table.some_rows(top, upper), links.some_rows(table.rows, table.columns), Transposed::neither,
                 reach.some_rows(0, upper), team_);
      }
      if (upper < rows) {
        min_plus(table.some_columns(top + upper - table.rows, rows - upper), links.some_rows(0, table.rows),
                 Transposed::left, reach.some_rows(upper, rows - upper), team_);
      }
    }
    const Block table = tables_.of(b);
    out.fill(infinity);
    min_plus(reach.some_columns(0, table.rows), table, Transposed::neither, out.some_columns(table.rows, table.columns),
             team_);
    min_plus(reach.some_columns(table.rows, table.columns), table, Transposed::right, out.some_columns(0, table.rows),
             team_);
  }

  // The product of `x`, over the leaves of the child `from`, with the node's block: lengths over the other child.
  Lengths cross(PairBlocks& blocks, Id node, Id from, std::span<double> x) {
    const Block block = blocks.of(node);
    const bool rightwards = from == tree_.children(node)[0];
    Lengths result(rightwards ? block.columns : block.rows, infinity);
    Index first = 0;
    Index last = std::ssize(x);
    while (x[first] == infinity) ++first;
    while (x[last - 1] == infinity) --last;
    const Index depth = last - first;
    const Block left{x.data() + first, 1, depth, 0};
    const Index grain = std::max<Index>(rightwards ? 512 : 4, (1 << 15) / depth);
    team_.for_ranges(std::ssize(result), grain, [&](Index begin, Index end, int) {
      const Block right = rightwards ? block.some_rows(first, depth).some_columns(begin, end - begin)
                                     : block.some_rows(begin, end - begin).some_columns(first, depth);
      min_plus(left, right, rightwards ? Transposed::neither : Transposed::right,
               {result.data() + begin, 1, end - begin, 0}, team_);
    });
    return result;
  }

  // x M(node): for each leaf, the shortest order that ends there, when starting at a leaf costs its entry in `x`.
  Lengths extend(Id node, Lengths x) {
    if (tree_.is_leaf(node)) return x;
    Lengths result(x.size(), infinity);
    for (const Id position : {tree_.begin(node), tree_.middle(node)}) {
      const auto [from, to] = children_from(node, position);
      const auto starts = std::span(x).subspan(position - tree_.begin(node), tree_.size(from));
      if (std::ranges::all_of(starts, [](double length) { return length == infinity; })) continue;
      Lengths ends;
      if (tabulated_[tree_.row_of(node)]) {
        ends = cross(tables_, node, from, starts);
      } else {
        Lengths through = extend(from, {starts.begin(), starts.end()});
        ends = extend(to, cross(distances_, node, from, through));
      }
      std::ranges::copy(ends, result.begin() + tree_.begin(to) - tree_.begin(node));
    }
    return result;
  }

  Lengths lengths_from(Id node, Id position) {
    Lengths start(tree_.size(node), infinity);
    start[position - tree_.begin(node)] = 0;
    return extend(node, std::move(start));
  }

  Id best_position(Id node, const Lengths& lengths) const {
    return tree_.begin(node) + static_cast<Id>(std::ranges::min_element(lengths) - lengths.begin());
  }

  // The neighbours across the middle of `node`, given the lengths up to each leaf of `early` and on from each other.
  std::pair<Id, Id> best_link(Id node, Id early, Lengths up_to, const Lengths& on_from) {
    const Id late = children_from(node, tree_.begin(early))[1];
    Lengths totals = cross(distances_, node, early, up_to);
    std::ranges::transform(totals, on_from, totals.begin(), std::plus{});
    const Id after = best_position(late, totals);

    Lengths only_after(totals.size(), infinity);
    only_after[after - tree_.begin(late)] = 0;
    totals = cross(distances_, node, late, only_after);
    std::ranges::transform(totals, up_to, totals.begin(), std::plus{});
    return {best_position(early, totals), after};
  }

  const Hierarchy& tree_;
  const std::vector<bool>& tabulated_;
  Team& team_;
  PairBlocks distances_;
  PairBlocks tables_;
};

}  // namespace

Hierarchy optimal_leaf_order(const Hierarchy& tree, const Dissimilarities& dissimilarities, Team& team) {
  Hierarchy result = tree;
  result.swap_children_where(
      [&](Id node) { return tree.size(tree.children(node)[0]) > tree.size(tree.children(node)[1]); });
  const Plan plan(result);
  const Index entries = pair_count(tree.leaves()) + PairBlocks::entries(result, plan.tabulated());
  require_memory(static_cast<double>(entries) * sizeof(double));
  const auto first_child =
      Solver(result, plan.tabulated(), dissimilarities, team).first_children(tree.children(tree.root())[0]);
  result.swap_children_where([&](Id node) { return result.children(node)[0] != first_child[tree.row_of(node)]; });
  return result;
}

}  // namespace fasthclust
