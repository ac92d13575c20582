// With one tree held still, the best order of the other can be found exactly: in linear time for squared
// differences, and by a dynamic programme for any power. Taking turns at that soon stops in a local minimum, so the
// search kicks it out again by swapping or mirroring one node, the largest nodes first, and keeps what is better.
#include "tree/untangle.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace fasthclust {
namespace {

using Pair = std::array<Hierarchy, 2>;

class Search {
 public:
  Search(const Pair& trees, std::span<const Index> partners, double power, const Team& team)
      : n_(trees[0].leaves()), partners_{{{partners.begin(), partners.end()}, {}}}, penalties_(n_), team_(team) {
    partners_[1].resize(n_);
    for (Id leaf = 0; leaf < n_; ++leaf) partners_[1][partners[leaf]] = leaf;
    for (Id shift = 1; shift < n_; ++shift) penalties_[shift] = std::pow(shift / (n_ - 1.0), power);
    for (const int side : {0, 1}) {
      for (Id node = n_; node <= trees[side].root(); ++node) kicks_.emplace_back(side, node);
    }
    std::ranges::stable_sort(kicks_, std::greater{}, [&](auto kick) { return trees[kick.first].size(kick.second); });
  }

  double cost(const Pair& trees) const {
    double total = 0;
    for (Id leaf = 0; leaf < n_; ++leaf) {
      total += penalties_[std::abs(trees[0].begin(leaf) - trees[1].begin(static_cast<Id>(partners_[0][leaf])))];
    }
    return total;
  }

  void follow_roughly(Pair& trees, int side) const { rotate_towards(trees[side], targets(trees, side)); }

  // The best order of one side among those that move no node further than `reach()`.
  void follow_exactly(Pair& trees, int side) const {
    Hierarchy& tree = trees[side];
    const std::vector<Index> wanted = targets(trees, side);
    const Index reach = this->reach();
    const Index width = 2 * reach + 1;
    // Entry s of a node's costs is the least cost of its leaves when it moves by s - reach places.
    std::vector<std::vector<double>> costs(tree.root() + 1);
    const auto take_costs = [&](Id node) {
      if (!tree.is_leaf(node)) return std::move(costs[node]);
      std::vector<double> leaf_costs(width);
      for (Index s = 0; s < width; ++s) {
        leaf_costs[s] = penalties_[std::min<Index>(std::abs(tree.begin(node) + s - reach - wanted[node]), n_ - 1)];
      }
      return leaf_costs;
    };
    std::vector<std::uint8_t> swaps(tree.rows() * width);
    for (Id node = n_; node <= tree.root(); ++node) {
      team_.checkpoint();
      const auto [a, b] = tree.children(node);
      const std::vector<double> left = take_costs(a);
      const std::vector<double> right = take_costs(b);
      std::vector<double>& best = costs[node];
      best.resize(width);
      std::ranges::transform(left, right, best.begin(), std::plus{});
      for (Index s = tree.size(a); s < width - tree.size(b); ++s) {
        const double swapped = left[s + tree.size(b)] + right[s - tree.size(a)];
        swaps[tree.row_of(node) * width + s] = swapped < best[s];
        best[s] = std::min(best[s], swapped);
      }
    }
    const std::vector<Id> before(tree.begins().begin(), tree.begins().end());
    tree.swap_children_where(
        [&](Id node) { return swaps[tree.row_of(node) * width + reach + tree.begin(node) - before[node]] != 0; });
  }

  void improve(Pair& trees, int side) const {
    kick_about(trees, side, &Search::follow_roughly, rough_budget / n_);
    kick_about(trees, side, &Search::follow_exactly, exact_budget / (n_ * reach()));
  }

 private:
  using Follow = void (Search::*)(Pair&, int) const;

  // In visits to a node, and in entries of the dynamic programme.
  static constexpr Index rough_budget = 1 << 22;
  static constexpr Index exact_budget = 1 << 22;

  Index reach() const { return std::clamp<Index>(exact_budget / n_, 1, n_ - 1); }

  std::vector<Index> targets(const Pair& trees, int side) const {
    std::vector<Index> positions(n_);
    for (Id leaf = 0; leaf < n_; ++leaf)
      positions[leaf] = trees[1 - side].begin(static_cast<Id>(partners_[side][leaf]));
    return positions;
  }

  // The sides take turns, `side` first, while that pays and `turns` last. Returns the cost.
  double settle(Pair& trees, int side, Follow follow, Index& turns) const {
    for (double least = infinity;; side = 1 - side) {
      team_.checkpoint();
      (this->*follow)(trees, side);
      const double now = cost(trees);
      if (--turns <= 0 || now >= least) return now;
      least = now;
    }
  }

  void kick_about(Pair& trees, int side, Follow follow, Index turns) const {
    Index first_turns = std::max<Index>(turns, 4);
    double least = settle(trees, side, follow, first_turns);
    Pair trial = trees;
    const Index moves = 2 * std::ssize(kicks_);
    for (Index move = 0, fruitless = 0; turns > 1 && least > 0 && fruitless < moves; ++move, ++fruitless) {
      const auto [kicked, top] = kicks_[move % moves / 2];
      const bool mirror = move % 2 == 1;
      const Hierarchy& before = trees[kicked];
      const Id first = before.begin(top);
      const Id last = before.end(top);
      trial = trees;
      trial[kicked].swap_children_where([&, top = top](Id node) {
        return mirror ? before.begin(node) >= first && before.end(node) <= last : node == top;
      });
      const double now = settle(trial, 1 - kicked, follow, turns);
      if (now < least) {
        least = now;
        fruitless = 0;
        std::swap(trees, trial);
      }
    }
  }

  Id n_;
  std::array<std::vector<Index>, 2> partners_;
  std::vector<double> penalties_;
  std::vector<std::pair<int, Id>> kicks_;  // sides and their inner nodes
  const Team& team_;
};

}  // namespace

void rotate_towards(Hierarchy& tree, std::span<const Index> targets) {
  const std::vector<Index> sums = tree.reduce(targets, std::plus{});
  tree.swap_children_where([&](Id node) {
    const auto [a, b] = tree.children(node);
    return static_cast<double>(sums[a]) * tree.size(b) > static_cast<double>(sums[b]) * tree.size(a);
  });
}

std::pair<Hierarchy, Hierarchy> untangle(const Hierarchy& first, const Hierarchy& second,
                                         std::span<const Index> partners, double power, bool first_is_fixed,
                                         Team& team) {
  constexpr Index starts = 4;
  const Pair given{first, second};
  const Search search(given, partners, power, team);
  // The given orders stay in the running, and win a tie.
  std::vector<Pair> candidates(first_is_fixed ? 2 : 1 + starts, given);
  team.for_each(std::ssize(candidates) - 1, [&](Index start, int) {
    Pair& trees = candidates[start + 1];
    if (first_is_fixed) {
      search.follow_roughly(trees, 1);
      search.follow_exactly(trees, 1);
      return;
    }
    const int side = start % 2 == 0 ? 1 : 0;
    Hierarchy& leader = trees[1 - side];
    if (start >= 2) leader.swap_children_where([](Id node) { return node % 2 == 0; });
    search.improve(trees, side);
    team.report(static_cast<double>(start + 1) / starts);
  });
  Pair& best = *std::ranges::min_element(candidates, {}, [&](const Pair& trees) { return search.cost(trees); });
  return {std::move(best[0]), std::move(best[1])};
}

}  // namespace fasthclust
