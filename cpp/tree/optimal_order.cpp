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
#include <utility>

#include "support/resources.hpp"
#include "tree/pair_blocks.hpp"

namespace fasthclust {
namespace {

// A length for each leaf in a range of positions. Those outside it count as infinite.
struct Lengths {
  Id begin;
  std::vector<double> values;

  Id end() const { return begin + static_cast<Id>(values.size()); }

  Lengths within(Id first, Id last) const {
    first = std::clamp(first, begin, end());
    return {first, {values.begin() + (first - begin), values.begin() + (std::clamp(last, first, end()) - begin)}};
  }
};

Lengths only_at(Id position) { return {position, {0.0}}; }

// The first position at which the sum of two lengths over the same range is least.
Id best_position(const Lengths& a, const Lengths& b) {
  Id best = 0;
  double least = infinity;
  for (Id i = 0; i < std::ssize(a.values); ++i) {
    if (const double sum = a.values[i] + b.values[i]; sum < least) [[unlikely]] {
      least = sum;
      best = i;
    }
  }
  return a.begin + best;
}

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
    const auto [last_of_a, first_of_b] = best_link(tree_.root(), extend(a, anywhere(a)), extend(b, anywhere(b)));
    std::vector<Stretch> pending{{a, best_other_end(a, last_of_a), last_of_a},
                                 {b, first_of_b, best_other_end(b, first_of_b)}};
    while (!pending.empty()) {
      const auto [node, first, last] = pending.back();
      pending.pop_back();
      if (tree_.is_leaf(node)) continue;
      const auto [early, late] = children_from(node, first);
      first_child[tree_.row_of(node)] = early;
      const auto [before, after] = best_link(node, extend(early, only_at(first)), extend(late, only_at(last)));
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
    const auto levels = tree_.reduce(std::span(zeros), [](Id a, Id b) { return std::max(a, b) + 1; });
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

  // The product of `x`, which lies under one child, with the node's block: lengths at [begin, end) under the other.
  Lengths cross(PairBlocks& blocks, Id node, Lengths x, Id begin, Id end) {
    const bool rightwards = x.begin < begin;
    const Index depth = std::ssize(x.values);
    const Block left{x.values.data(), 1, depth, 0};
    const Block block = rightwards ? blocks.of(node).some_rows(x.begin - tree_.begin(node), depth)
                                   : blocks.of(node).some_columns(x.begin - tree_.middle(node), depth);
    Lengths result{begin, std::vector(end - begin, infinity)};
    const Index grain = std::max<Index>(rightwards ? 512 : 4, (1 << 15) / depth);
    team_.for_ranges(end - begin, grain, [&](Index first, Index last, int) {
      const Block right = rightwards ? block.some_columns(begin + first - tree_.middle(node), last - first)
                                     : block.some_rows(begin + first - tree_.begin(node), last - first);
      min_plus(left, right, rightwards ? Transposed::neither : Transposed::right,
               {result.values.data() + first, 1, last - first, 0}, team_);
    });
    return result;
  }

  // x M(node): for each leaf, the shortest order that ends there, when starting at a leaf costs its entry in `x`.
  Lengths extend(Id node, const Lengths& x) {
    if (tree_.is_leaf(node)) return x;
    const auto across = [&](Id from, Id to) {
      Lengths starts = x.within(tree_.begin(from), tree_.end(from));
      if (tabulated_[tree_.row_of(node)])
        return cross(tables_, node, std::move(starts), tree_.begin(to), tree_.end(to));
      return extend(to, cross(distances_, node, extend(from, starts), tree_.begin(to), tree_.end(to)));
    };
    const auto [left, right] = tree_.children(node);
    if (x.end() <= tree_.middle(node)) return across(left, right);
    Lengths result = across(right, left);
    if (x.begin < tree_.middle(node)) {
      const Lengths rest = across(left, right);
      result.values.insert(result.values.end(), rest.values.begin(), rest.values.end());
    }
    return result;
  }

  Lengths anywhere(Id node) const { return {tree_.begin(node), std::vector(tree_.size(node), 0.0)}; }

  Id best_other_end(Id node, Id position) {
    const Lengths lengths = extend(node, only_at(position));
    return best_position(lengths, anywhere(node).within(lengths.begin, lengths.end()));
  }

  // The neighbours across the middle of `node`, given the lengths up to the leaves of one child and on from the
  // other's.
  std::pair<Id, Id> best_link(Id node, const Lengths& up_to, const Lengths& on_from) {
    const Id after = best_position(cross(distances_, node, up_to, on_from.begin, on_from.end()), on_from);
    return {best_position(cross(distances_, node, only_at(after), up_to.begin, up_to.end()), up_to), after};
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
