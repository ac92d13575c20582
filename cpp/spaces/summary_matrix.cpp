#include "spaces/summary_matrix.hpp"

#include <algorithm>
#include <array>

#include "formulas/fold.hpp"
#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"
#include "support/atomic_min.hpp"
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
void least_between_stored(const Reader& reader, const Roster& roster, double* square, Team& team) {
  const Index n = reader.size();
  const Index m = roster.count();
  const auto& kernel = kernels<RowKernels>();
  std::fill_n(square, m * m, infinity);
  team.for_ranges(n, 256, [&](Index first, Index last, int) {
    std::array<double, Reader::longest_run> scratch;  // NOLINT(*-member-init): filled before it is read
    Buffer<double> least(n, infinity);
    for (Index k = first; k < last; ++k) {
      const Id i = roster.observations[k];
      for (Index begin = i + 1; begin < n; begin += Reader::longest_run) {
        const Index end = std::min(n, begin + Reader::longest_run);
        kernel.fold(Update::single, reader.stored_run(i, begin, end, scratch.data()), 1, end - begin, &least[begin]);
      }
      if (k + 1 < last && roster.rows[k + 1] == roster.rows[k]) continue;
      for (Index b = 0; b < m; ++b) {
        double value = infinity;
        for (Index j = roster.starts[b]; j < roster.starts[b + 1]; ++j) value = std::min(value, least[roster.observations[j]]);
        atomic_min(square[roster.rows[k] * m + b], value);
      }
      std::ranges::fill(least, infinity);
    }
  });
  for (Index a = 0; a < m; ++a) {
    for (Index b = a + 1; b < m; ++b) square[a * m + b] = std::min(square[a * m + b], square[b * m + a]);
  }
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
  if (stored) {
    least_between_stored(reader, roster, values.data(), team);
  } else {
    with_fold(members.rule(),
              [&]<Fold Kind>() { ComputedSummary<Kind>(reader, members, roster, values.data()).fill(team); });
  }
  return {std::move(roster.clusters), std::move(values),
          stored ? StoredMatrix::Layout::upper : StoredMatrix::Layout::condensed};
}

}  // namespace fasthclust
