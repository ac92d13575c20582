#include "spaces/stored_summary.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "formulas/fold.hpp"
#include "formulas/ties.hpp"
#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"

namespace fasthclust {
namespace {

// Clusters are cut into pieces, which keeps the tasks even and the sums short. Piece c is the first of cluster c.
struct Pieces {
  static constexpr std::size_t longest = 128;

  std::vector<std::vector<Id>> members;  // by piece, in rising order
  std::vector<Id> cluster;               // by piece
  std::vector<Id> piece;                 // by observation
  std::vector<double> weights;           // by observation
};

Pieces cut_into_pieces(const Members& members, std::span<const Id> clusters) {
  const Index n = members.count();
  Pieces pieces{std::vector<std::vector<Id>>(clusters.size()), std::vector<Id>(clusters.size()), std::vector<Id>(n),
                std::vector<double>(n)};
  std::iota(pieces.cluster.begin(), pieces.cluster.end(), 0);
  for (const Id c : pieces.cluster) {
    for (Id i = clusters[c]; i != no_id; i = members.next(i)) pieces.piece[i] = c;
  }
  std::vector<Id> open = pieces.cluster;
  for (Id i = 0; i < n; ++i) {
    const Id c = pieces.piece[i];
    if (pieces.members[open[c]].size() == Pieces::longest) {
      open[c] = static_cast<Id>(pieces.members.size());
      pieces.members.emplace_back();
      pieces.cluster.push_back(c);
    }
    pieces.members[open[c]].push_back(i);
    pieces.piece[i] = open[c];
    pieces.weights[i] = members.weight(i);
  }
  return pieces;
}

// Entry (a, b) of the first `count` rows folds the pairs i < j with i in cluster a and j in cluster b.
template <Fold Kind>
Buffer<double> fold_upper_pairs(const CheckedView& view, const Pieces& pieces, Index count, Update rule, Team& team) {
  const auto& kernel = kernels<RowKernels>();
  const Index n = view.size();
  const Index piece_count = std::ssize(pieces.members);
  Buffer<double> halves(piece_count * count);
  std::vector scratch(team.size(), std::vector<double>(n + piece_count));
  team.for_each(piece_count, [&](Index task, int thread) {
    double* by_column = scratch[thread].data();
    double* by_piece = by_column + n;
    const Index first = pieces.members[task].front() + 1;
    std::fill(by_column + first, by_piece + piece_count, 0.0);
    std::array<double, CheckedView::longest_run> run;  // NOLINT(*-member-init): filled before it is read
    for (const Id i : pieces.members[task]) {
      for (Index begin = i + 1; begin < n; begin += CheckedView::longest_run) {
        const Index end = std::min(n, begin + CheckedView::longest_run);
        kernel.fold(rule, view.stored_run(i, begin, end, run.data()), pieces.weights[i], end - begin,
                    by_column + begin);
      }
    }
    for (Index j = first; j < n; ++j) {
      by_piece[pieces.piece[j]] = folded<Kind>(by_piece[pieces.piece[j]], by_column[j], pieces.weights[j]);
    }
    for (Index p = count; p < piece_count; ++p) {
      by_piece[pieces.cluster[p]] = folded<Kind>(by_piece[pieces.cluster[p]], by_piece[p], 1);
    }
    std::copy_n(by_piece, count, &halves[task * count]);
    team.report(static_cast<double>(task) / piece_count);
  });
  for (Index p = count; p < piece_count; ++p) {
    kernel.fold(rule, &halves[p * count], 1, count, &halves[pieces.cluster[p] * count]);
  }
  return halves;
}

// On squares, the pairs within a cluster add up to its spread. The mean across two clusters, less both spreads, is
// the square between their centres. That is an identity of the updates, so it holds for any dissimilarities.
template <Fold Kind>
void join_halves(StoredSummary& summary, Update rule, Team& team) {
  constexpr Index tile = 32;
  constexpr double most_cancellation = 130;  // Ward's merges within districts stop short of this.
  const Index count = std::ssize(summary.clusters);
  double* square = summary.square.data();
  std::vector<double> spreads(count);
  for (Index a = 0; a < count; ++a) spreads[a] = needs_squares(rule) ? square[a * count + a] : 0;
  const auto join = [&](Index a, Index b) {
    const double spread = spreads[a] + spreads[b];
    const double value = folded<Kind>(square[a * count + b], square[b * count + a], 1) - spread;
    if (spread > most_cancellation * value) throw Tie();
    const double p = summary.sizes[a];
    const double q = summary.sizes[b];
    square[a * count + b] = square[b * count + a] = rule == Update::linear_ward ? 2 * p * q / (p + q) * value : value;
  };
  team.for_ranges(count, tile, [&](Index top, Index bottom, int) {
    for (Index left = top; left < count; left += tile) {
      for (Index a = top; a < bottom; ++a) {
        for (Index b = std::max(left, a + 1); b < std::min(left + tile, count); ++b) join(a, b);
      }
    }
  });
}

}  // namespace

StoredSummary summarize_stored(const CheckedView& view, const Members& members, Team& team) {
  StoredSummary summary;
  for (Id x = 0; x < members.count(); ++x) {
    if (!members.is_live(x)) continue;
    summary.clusters.push_back(x);
    summary.sizes.push_back(members.size(x));
  }
  const Pieces pieces = cut_into_pieces(members, summary.clusters);
  const Update rule = members.rule();
  with_fold(rule, [&]<Fold Kind> {
    summary.square = fold_upper_pairs<Kind>(view, pieces, std::ssize(summary.clusters), rule, team);
    join_halves<Kind>(summary, rule, team);
  });
  return summary;
}

}  // namespace fasthclust
