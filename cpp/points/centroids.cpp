#include "points/centroids.hpp"

#include <algorithm>
#include <vector>

#include "formulas/ties.hpp"
#include "simd/dispatch.hpp"
#include "support/prefetch.hpp"

namespace fasthclust {

Centroids::Centroids(const Embedding& points, std::span<const Id> rows, std::span<const Id> copies, Update rule,
                     Team& team)
    : kernels_(kernels<SearchKernels>()),
      points_(points),
      rows_(rows),
      rule_(rule),
      features_(points.features),
      summaries_(std::ssize(rows)),
      places_(has_few_features() ? 0 : count(), no_id),
      // Only a merge of two points takes a new place, and pages that are never touched cost nothing.
      centers_(features_ * (has_few_features()       ? count()
                            : rule == Update::single ? 0
                                                     : count() / 2)),
      residuals_(rule == Update::single ? 0 : centers_.size()),
      zeros_(features_, 0.0) {
  team.for_ranges(count(), 1 << 13, [&](Index begin, Index end, int) {
    for (auto x = static_cast<Id>(begin); x < end; ++x) {
      summaries_[x] = {};
      resize(x, copies.empty() ? 1 : copies[rows[x]]);
      if (!has_few_features()) continue;
      write_point(x, &centers_[x * features_]);
      if (rule != Update::single) std::fill_n(&residuals_[x * features_], features_, 0.0);
    }
  });
}

void Centroids::resize(Id x, double size) {
  summaries_[x].size = size;
  if (rule_ == Update::linear_ward) summaries_[x].term = 1 / size;
}

void Centroids::write_center(Id x, double* out) const {
  if (place(x) == no_id) return write_point(x, out);
  std::copy_n(center(x), features_, out);
}

// The result lasts until this thread's next call for the same side.
Centroids::Center Centroids::center_of(Id x, int side) const {
  if (place(x) != no_id) {
    return {center(x), rule_ == Update::single ? zeros_.data() : &residuals_[place(x) * features_]};
  }
  thread_local std::vector<double> scratch;
  scratch.resize(2 * features_);
  double* point = &scratch[side * features_];
  write_point(x, point);
  return {point, zeros_.data()};
}

double Centroids::squared_distance(Id a, Id b) const {
  const Center x = center_of(a, 0);
  const Center y = center_of(b, 1);
  if (!has_few_features()) {
    const double sum = kernels_.squared_distance(x.rounded, y.rounded, features_);
    // Between centres this far apart, the residuals change only the last few bits.
    if (sum >= 0x1p98 * (summaries_[a].squared_residual + summaries_[b].squared_residual)) return sum;
  }
  double sum = 0;
  for (Index k = 0; k < features_; ++k) {
    const double gap = (x.rounded[k] - y.rounded[k]) + (x.residual[k] - y.residual[k]);
    sum += gap * gap;
  }
  return sum;
}

double Centroids::distance(Id a, Id b, double /*limit*/) const {
  const double terms = term(a) + term(b);
  return rule_ == Update::linear_ward ? 2 * squared_distance(a, b) / terms : squared_distance(a, b) - terms;
}

void Centroids::prefetch(Id x) const {
  constexpr Index most_bytes = 4096;
  if (place(x) != no_id && is_closed_form()) return prefetch_range(center(x), std::min(8 * features_, most_bytes));
  const PointRows& table = points_.rows;
  const Index width = table.element == Element::float64 ? 8 : table.element == Element::float32 ? 4 : 1;
  prefetch_range(static_cast<const char*>(table.values) + rows_[x] * table.stride * width,
                 std::min(width * features_, most_bytes));
}

Reach Centroids::reach(Id x, double limit) const {
  if (limit == infinity) return {};
  const double safe = limit * (1 + 8 * rounding);  // covers the rounding in a bound, and the ties that must be seen
  if (rule_ == Update::linear_ward) return {safe / 2 * term(x), safe / 2};
  return {safe + term(x), terms_are_squares() ? 1.0 : 0.0};
}

void Centroids::merge(Id gone, Id kept) {
  Summary& summary = summaries_[kept];
  const double share = share_of(rule_, size(gone), size(kept));
  const double own_share = share_of(rule_, size(kept), size(gone));
  if (terms_are_squares()) {
    summary.term = share * term(gone) + own_share * term(kept) - share * own_share * squared_distance(gone, kept);
  }
  resize(kept, size(gone) + size(kept));

  const Center own = center_of(kept, 0);
  const Center other = center_of(gone, 1);
  if (place(kept) == no_id) places_[kept] = place(gone) != no_id ? places_[gone] : places_taken_++;
  double* rounded = &centers_[place(kept) * features_];
  double* residual = &residuals_[place(kept) * features_];
  for (Index k = 0; k < features_; ++k) {
    const double start = own.rounded[k];
    const double step = own.residual[k] + share * ((other.rounded[k] - start) + (other.residual[k] - own.residual[k]));
    // Knuth's two-sum: the rounded sum and exactly what it lost.
    const double sum = start + step;
    const double step_taken = sum - start;
    residual[k] = (start - (sum - step_taken)) + (step - step_taken);
    rounded[k] = sum;
  }
  summary.squared_residual = kernels_.squared_distance(residual, zeros_.data(), features_);
}

}  // namespace fasthclust
