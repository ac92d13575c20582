#include "spaces/summary_matrix.hpp"

#include <algorithm>
#include <array>

#include "formulas/fold.hpp"
#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

// The observations, cluster by cluster. Equal sizes are adjacent, which makes the loops over members predictable.
struct Roster {
  std::vector<Id> clusters;
  std::vector<Index> starts;
  std::vector<Id> observations;
  std::vector<double> weights;
  std::vector<Id> rows;  // the place of each one's cluster

  explicit Roster(const Members& members) {
    for (Id x = 0; x < members.count(); ++x) {
      if (members.is_live(x)) clusters.push_back(x);
    }
    std::ranges::stable_sort(clusters, std::greater(), [&](Id x) { return members.size(x); });
    for (const Id x : clusters) {
      starts.push_back(std::ssize(observations));
      for (Id i = x; i != no_id; i = members.next(i)) {
        observations.push_back(i);
        weights.push_back(members.weight(i));
        rows.push_back(static_cast<Id>(starts.size() - 1));
      }
    }
    starts.push_back(std::ssize(observations));
  }

  Index count() const { return std::ssize(clusters); }
};

// Only the pairs (i, j > i) of a stored matrix are contiguous. Each cluster gathers those of its members into its
// row of a square, and the square is then folded with its transpose.
template <Fold Kind>
void summarize_stored(const Reader& reader, const Members& members, const Roster& roster, double* square, Team& team) {
  const Index n = reader.size();
  const Index m = roster.count();
  std::vector<Id> row_of(n);
  for (Index k = 0; k < n; ++k) row_of[roster.observations[k]] = roster.rows[k];
  const auto& kernel = kernels<RowKernels>();
  team.for_ranges(m, ceil_div(m, 256), [&](Index first, Index last, int) {
    std::array<double, Reader::longest_run> sums;     // NOLINT(*-member-init): filled before it is read
    std::array<double, Reader::longest_run> scratch;  // NOLINT(*-member-init)
    for (Index a = first; a < last; ++a) {
      double* row = square + a * m;
      std::fill_n(row, m, nothing_folded<Kind>);
      const auto own = std::span(roster.observations).subspan(roster.starts[a], roster.starts[a + 1] - roster.starts[a]);
      for (Index left = std::ranges::min(own) + 1; left < n; left += Reader::longest_run) {
        team.checkpoint();
        const Index end = std::min(n, left + Reader::longest_run);
        sums.fill(nothing_folded<Kind>);
        for (const Id i : own) {
          const Index begin = std::max<Index>(left, i + 1);
          if (begin >= end) continue;
          kernel.fold(members.rule(), reader.stored_run(i, begin, end, scratch.data()), members.weight(i), end - begin,
                      &sums[begin - left]);
        }
        for (Index j = left; j < end; ++j) {
          row[row_of[j]] = folded<Kind>(row[row_of[j]], sums[j - left], members.weight(static_cast<Id>(j)));
        }
      }
    }
  });
  constexpr Index block = 32;
  team.for_ranges(m, block, [&](Index first, Index last, int) {
    for (Index left = first; left < m; left += block) {
      for (Index a = first; a < last; ++a) {
        for (Index b = std::max(left, a + 1); b < std::min(m, left + block); ++b) {
          const double value = folded<Kind>(square[a * m + b], square[b * m + a], 1);
          square[a * m + b] = square[b * m + a] = members.from_pairs(roster.clusters[a], roster.clusters[b], value);
        }
      }
    }
  });
}

// Computed pairs come in any order, so each cluster takes the observations of all later clusters, tile by tile.
template <Fold Kind>
class ComputedSummary {
 public:
  ComputedSummary(const Reader& reader, const Members& members, const Roster& roster, double* condensed)
      : reader_(reader),
        members_(members),
        roster_(roster),
        columns_(reader.source().columns(roster.observations)),
        condensed_(condensed) {}

  void fill(Team& team) const {
    constexpr Index rows_per_task = 48;
    std::vector<Index> firsts{0};
    for (Index a = 1; a < roster_.count(); ++a) {
      if (a + 1 == roster_.count() || roster_.starts[a] - roster_.starts[firsts.back()] >= rows_per_task) {
        firsts.push_back(a);
      }
    }
    team.for_each(std::ssize(firsts) - 1, [&](Index task, int) {
      fill_rows(firsts[task], firsts[task + 1], team);
      const double share_left = 1 - static_cast<double>(roster_.starts[firsts[task + 1]]) / reader_.size();
      team.report(1 - share_left * share_left);
    });
  }

 private:
  static constexpr Index tile_rows = 8;
  static constexpr Index tile_columns = 384;

  double* row_of(Index a) const { return condensed_ + condensed_row(roster_.count(), a); }

  void fill_rows(Index first, Index last, const Team& team) const {
    const Index m = roster_.count();
    std::fill(row_of(first) + first + 1, row_of(last - 1) + m, nothing_folded<Kind>);
    const Index start = roster_.starts[first + 1] / Columns::alignment * Columns::alignment;
    for (Index left = start; left < reader_.size(); left += tile_columns) {
      fold_strip(roster_.starts[first], roster_.starts[last], left, std::min(reader_.size(), left + tile_columns), team);
    }
    for (Index a = first; a < last && members_.rule() == Update::linear_ward; ++a) {
      double* row = row_of(a);
      for (Index b = a + 1; b < m; ++b) row[b] = members_.from_pairs(roster_.clusters[a], roster_.clusters[b], row[b]);
    }
  }

  void fold_strip(Index top, Index bottom, Index left, Index right, const Team& team) const {
    const auto& kernel = kernels<RowKernels>();
    alignas(64) std::array<double, tile_rows * tile_columns> tile;  // NOLINT(*-member-init): filled before it is read
    alignas(64) std::array<double, tile_columns> sums;              // NOLINT(*-member-init)
    for (Index k = top; k < bottom; ++k) {
      if ((k - top) % tile_rows == 0) {
        team.checkpoint();
        const auto rows = std::span(roster_.observations).subspan(k, std::min(tile_rows, bottom - k));
        columns_->distances(rows, left, right, tile.data(), tile_columns);
      }
      const Id a = roster_.rows[k];
      const Index begin = std::max(left, roster_.starts[a + 1]);
      if (begin >= right) continue;
      if (k == roster_.starts[a]) sums.fill(nothing_folded<Kind>);
      double* values = &tile[(k - top) % tile_rows * tile_columns + (begin - left)];
      kernel.fold(members_.rule(), reader_.prepare(values, right - begin, values), roster_.weights[k], right - begin,
                  &sums[begin - left]);
      if (k + 1 < roster_.starts[a + 1]) continue;
      double* row = row_of(a);
      for (Index j = begin, b = roster_.rows[begin]; j < right; ++b) {
        double result = row[b];
        for (const Index end = std::min(right, roster_.starts[b + 1]); j < end; ++j) {
          result = folded<Kind>(result, sums[j - left], roster_.weights[j]);
        }
        row[b] = result;
      }
    }
  }

  const Reader& reader_;
  const Members& members_;
  const Roster& roster_;
  std::unique_ptr<Columns> columns_;
  double* condensed_;
};

}  // namespace

SummaryMatrix summarize(const Reader& reader, const Members& members, Team& team) {
  Roster roster(members);
  const bool stored = reader.source().stored() != nullptr;
  const Index entries = stored ? roster.count() * roster.count() : pair_count(roster.count());
  require_memory(sizeof(double) * static_cast<double>(entries));
  Buffer<double> values(entries);
  with_fold(members.rule(), [&]<Fold Kind>() {
    if (stored) {
      summarize_stored<Kind>(reader, members, roster, values.data(), team);
    } else {
      ComputedSummary<Kind>(reader, members, roster, values.data()).fill(team);
    }
  });
  return {std::move(roster.clusters), std::move(values),
          stored ? StoredMatrix::Layout::symmetric : StoredMatrix::Layout::condensed};
}

}  // namespace fasthclust
