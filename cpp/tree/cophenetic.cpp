#include "tree/cophenetic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "distance/strips.hpp"

namespace fasthclust {
namespace {

// Visits the leaves from left to right, each with the values of the rows that join it to all other leaves. A step
// changes only the values under the node that it crosses.
class RowWalk {
 public:
  // The value for the leaf at position p goes to entry `slots[p]`.
  RowWalk(const Hierarchy& tree, std::span<const double> values, std::vector<Id> slots)
      : tree_(tree), values_(values), between_(tree.rows_between_leaves()), slots_(std::move(slots)) {}

  // The positions are shared out in stretches of this length, whatever the number of threads.
  Index stretch() const { return std::clamp<Index>((1 << 22) / tree_.leaves(), 16, 256); }
  Index stretches() const { return ceil_div(tree_.leaves(), stretch()); }

  // Calls visit(position, values by slot) for the positions [begin, end).
  template <class Visit>
  void walk(Index begin, Index end, const Visit& visit) const {
    std::vector<double> row(tree_.leaves());
    for (Index p = begin; p < end; ++p) {
      const Id node = p == begin ? tree_.root() : tree_.node_of(between_[p - 1]);
      // Of the rows between two leaves, the one that joins them is the last.
      Id joiner = 0;
      for (Index q = p - 1; q >= tree_.begin(node); --q)
        row[slots_[q]] = values_[joiner = std::max(joiner, between_[q])];
      joiner = 0;
      for (Index q = p + 1; q < tree_.end(node); ++q) {
        row[slots_[q]] = values_[joiner = std::max(joiner, between_[q - 1])];
      }
      visit(p, row.data());
    }
  }

  // Calls task(begin, end) for each stretch.
  template <class Task>
  void share_out(Team& team, const Task& task) const {
    team.for_ranges(tree_.leaves(), stretch(), [&](Index begin, Index end, int) {
      task(begin, end);
      team.report(static_cast<double>(end) / tree_.leaves());
    });
  }

 private:
  const Hierarchy& tree_;
  std::span<const double> values_;
  std::vector<Id> between_;
  std::vector<Id> slots_;
};

struct Moments {
  double sum = 0;
  double squares = 0;
  double products = 0;

  Moments operator+(const Moments& other) const {
    return {sum + other.sum, squares + other.squares, products + other.products};
  }
};

}  // namespace

void cophenetic_distances(const Hierarchy& tree, double* condensed, Team& team) {
  const Index n = tree.leaves();
  const std::vector<Id> order = tree.leaf_order();
  const RowWalk rows(tree, tree.heights(), order);
  rows.share_out(team, [&](Index begin, Index end) {
    rows.walk(begin, end, [&](Index position, const double* row) {
      const Index leaf = order[position];
      std::copy(row + leaf + 1, row + n, condensed + (condensed_row(n, leaf) + leaf + 1));
    });
  });
}

double correlate_with_distances(const Hierarchy& tree, std::span<const double> scores,
                                const Dissimilarities& dissimilarities, Team& team) {
  const Index n = tree.leaves();
  const std::vector<Id> order = tree.leaf_order();
  std::vector<Id> ids(n);
  std::iota(ids.begin(), ids.end(), 0);
  const auto columns = columns_in_strips(dissimilarities, ids, team);
  // Measuring from a typical dissimilarity, and in its units, keeps the digits and the range of the squares.
  const double origin = dissimilarities.pair(order.front(), order.back());
  if (!std::isfinite(origin)) throw BadPair(order.front(), order.back(), origin);
  const double per_unit = std::isnormal(origin) ? 1 / std::abs(origin) : 1;

  const RowWalk rows(tree, scores, order);
  std::vector<Moments> moments(rows.stretches());
  rows.share_out(team, [&](Index begin, Index end) {
    std::vector<double> distances(n);
    rows.walk(begin, end, [&](Index position, const double* row) {
      team.checkpoint();
      const Id leaf = order[position];
      const Index first = leaf / Columns::alignment * Columns::alignment;
      columns->distances({&leaf, 1}, first, n, distances.data() + first, n);
      Moments own;
      for (Index j = leaf + 1; j < n; ++j) {
        const double value = (distances[j] - origin) * per_unit;
        own = own + Moments{value, value * value, value * row[j]};
      }
      for (Id j = leaf + 1; j < n && !std::isfinite(own.sum); ++j) {
        if (!std::isfinite(distances[j])) throw BadPair(leaf, j, distances[j]);
      }
      moments[begin / rows.stretch()] = moments[begin / rows.stretch()] + own;
    });
  });
  const auto [sum, squares, products] = std::accumulate(moments.begin(), moments.end(), Moments{});
  return products / std::sqrt(squares - sum * sum / static_cast<double>(pair_count(n)));
}

double correlate_trees(const Hierarchy& first, std::span<const double> first_scores, const Hierarchy& second,
                       std::span<const double> second_scores, std::span<const Index> partners, Team& team) {
  const Id n = first.leaves();
  std::vector<Id> opposite(n);
  for (Id leaf = 0; leaf < n; ++leaf) opposite[first.begin(leaf)] = second.begin(static_cast<Id>(partners[leaf]));
  const std::vector<Id> between = second.rows_between_leaves();
  const RowWalk rows(first, first_scores, opposite);
  std::vector<double> sums(rows.stretches());
  rows.share_out(team, [&](Index begin, Index end) {
    rows.walk(begin, end, [&](Index position, const double* row) {
      double sum = 0;
      Id joiner = 0;
      for (Id q = opposite[position] + 1; q < n; ++q) {
        sum += row[q] * second_scores[joiner = std::max(joiner, between[q - 1])];
      }
      sums[begin / rows.stretch()] += sum;
    });
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace fasthclust
