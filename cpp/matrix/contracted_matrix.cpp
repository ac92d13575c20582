#include "matrix/contracted_matrix.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "distance/strips.hpp"
#include "formulas/reduction.hpp"
#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"
#include "support/resources.hpp"

namespace fasthclust {

ContractedMatrix::Roster::Roster(const Members& members, std::span<const Id> ids) {
  for (const Id id : ids) {
    for (const Members::Member& member : members[id]) {
      observations.push_back(member.observation);
      weights.push_back(member.weight);
      owners.push_back(static_cast<Id>(starts.size() - 1));
    }
    starts.push_back(std::ssize(observations));
  }
}

class ContractedMatrix::ClusterColumns final : public Columns {
 public:
  ClusterColumns(const ContractedMatrix& matrix, std::span<const Id> ids, Team& team)
      : matrix_(matrix),
        roster_(matrix.members_, ids),
        columns_(columns_in_strips(matrix.source_, roster_.observations, team)) {}

  void distances(std::span<const Id> ids, Index begin, Index end, double* out, Index stride) const override {
    const Roster rows(matrix_.members_, ids);
    with_reduction(matrix_.members_.rule(), [&]<Reduction Kind> {
      for (Index r = 0; r < std::ssize(ids); ++r) std::fill_n(out + r * stride, end - begin, 0.0);
      const Index last = roster_.starts[end];
      for (Index left = roster_.starts[begin] / alignment * alignment; left < last; left += tile_columns) {
        const Index first = std::max(left, roster_.starts[begin]);
        reduce_strip<Kind>(rows, left, first, std::min(last, left + tile_columns),
                           out + (roster_.owners[first] - begin), stride);
      }
    });
  }

 private:
  static constexpr Index tile_rows = 8;
  static constexpr Index tile_columns = 384;

  // Reduces a cluster's rows with vector code, and then the columns [first, right) cluster by cluster.
  template <Reduction Kind>
  void reduce_strip(const Roster& rows, Index left, Index first, Index right, double* out, Index stride) const {
    const auto& kernel = kernels<RowKernels>();
    alignas(64) std::array<double, tile_rows * tile_columns> tile;  // NOLINT(*-member-init): filled before it is read
    alignas(64) std::array<double, tile_columns> sums;              // NOLINT(*-member-init)
    const Index count = std::ssize(rows.observations);
    for (Index k = 0; k < count; ++k) {
      if (k % tile_rows == 0) {
        matrix_.team_.checkpoint();
        const auto band = std::span(rows.observations).subspan(k, std::min(tile_rows, count - k));
        columns_->distances(band, left, right, tile.data(), tile_columns);
      }
      const Id owner = rows.owners[k];
      if (k == rows.starts[owner]) sums.fill(0);
      double* values = &tile[k % tile_rows * tile_columns];
      kernel.reduce(matrix_.members_.rule(), values, rows.weights[k], right - left, sums.data());
      if (k + 1 < rows.starts[owner + 1]) continue;
      double* results = out + owner * stride;
      for (Index j = first, column = roster_.owners[first]; j < right; ++column, ++results) {
        double result = *results;
        for (const Index stop = std::min(right, roster_.starts[column + 1]); j < stop; ++j) {
          result = reduced<Kind>(result, sums[j - left], roster_.weights[j]);
        }
        *results = result;
      }
    }
  }

  const ContractedMatrix& matrix_;
  Roster roster_;
  std::unique_ptr<Columns> columns_;
};

double ContractedMatrix::pair(Id i, Id j) const {
  double result = 0;
  columns({&j, 1})->distances({&i, 1}, 0, 1, &result, 1);
  return result;
}

std::unique_ptr<Columns> ContractedMatrix::columns(std::span<const Id> ids) const {
  Team alone = team_.solo();
  return std::make_unique<ClusterColumns>(*this, ids, alone);
}

Buffer<double> ContractedMatrix::condensed(Team& team) const {
  constexpr Index most_clusters = 32;
  constexpr double enough_observations = 128;
  const Index count = size();
  std::vector<Index> tops;
  double observations = infinity;
  for (Index c = 0; c < count; observations += std::ssize(members_[c++])) {
    if (observations < enough_observations && c - tops.back() < most_clusters) continue;
    tops.push_back(c);
    observations = 0;
  }
  tops.push_back(count);

  require_memory(sizeof(double) * static_cast<double>(pair_count(count)));
  Buffer<double> values(pair_count(count));
  Buffer<double> scratch(team.size() * most_clusters * count);
  std::vector<Id> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  const ClusterColumns all(*this, ids, team);
  team.for_each(std::ssize(tops) - 1, [&](Index band, int thread) {
    const Index top = tops[band];
    const Index bottom = std::min(tops[band + 1], count - 1);
    if (top >= bottom) return;
    double* block = &scratch[thread * most_clusters * count];
    all.distances(std::span(ids).subspan(top, bottom - top), top + 1, count, block + top + 1, count);
    for (Index c = top; c < bottom; ++c, block += count) {
      std::copy(block + c + 1, block + count, &values[condensed_row(count, c) + c + 1]);
    }
    team.report(static_cast<double>(band) / std::ssize(tops));
  });
  return values;
}

double ContractedMatrix::cost() const {
  const double mean_size = static_cast<double>(members_.total()) / size();
  return source_.cost() * mean_size * mean_size;
}

}  // namespace fasthclust
