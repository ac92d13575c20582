#include "points/centroids.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "formulas/ties.hpp"
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

// Covers the rounding in a bound, and the ties that a search has to see.
constexpr double slack = 8 * rounding;

// For each feature, an offset that can be taken from all its values without rounding (Sterbenz's lemma), or 0.
std::vector<double> exact_offsets(const Embedding& points, std::span<const Id> rows, const Team& team) {
  std::vector<double> offsets(points.points, points.points + points.features);
  Index usable = points.features;
  for (auto row = rows.begin(); row != rows.end() && usable > 0; ++row) {
    team.checkpoint();
    usable = 0;
    for (Index k = 0; k < points.features; ++k) {
      const double gap = points.points[*row * points.features + k] - offsets[k];
      offsets[k] = 2 * std::abs(gap) < std::abs(offsets[k]) ? offsets[k] : 0;
      usable += Index{offsets[k] != 0};
    }
  }
  return offsets;
}

}  // namespace

Centroids::Centroids(const Embedding& points, std::span<const Id> rows, std::span<const Id> copies, Update rule,
                     Team& team)
    : kernels_(kernels<SearchKernels>()),
      rule_(rule),
      features_(points.features),
      summaries_(std::ssize(rows)),
      centers_(count() * features_),
      residuals_(rule == Update::single ? 0 : centers_.size()) {
  const std::vector<double> offsets = exact_offsets(points, rows, team);
  team.for_ranges(count(), ceil_div(1 << 17, features_), [&](Index begin, Index end, int) {
    for (Index x = begin; x < end; ++x) {
      const double* point = points.points + rows[x] * features_;
      const double size = copies.empty() ? 1 : copies[rows[x]];
      double norm = 0;
      for (Index k = 0; k < features_; ++k) {
        const double value = centers_[x * features_ + k] = point[k] - offsets[k];
        norm += value * value;
      }
      summaries_[x] = {size, rule == Update::linear_ward ? 1 / size : 0, rule == Update::single ? 0 : norm};
    }
    if (rule != Update::single) std::fill(&residuals_[begin * features_], residuals_.data() + end * features_, 0.0);
  });
}

double Centroids::squared_distance(Id a, Id b) const {
  const double* x = center(a);
  const double* y = center(b);
  double sum = 0;
  if (features_ >= features_worth_vectors) {
    sum = kernels_.squared_distance(x, y, features_);
    // Between centres this far apart, the residuals change only the last few bits.
    if (sum >= 0x1p-10 * (summaries_[a].norm + summaries_[b].norm)) return sum;
    sum = 0;
  } else if (rule_ == Update::single) {
    for (Index k = 0; k < features_; ++k) sum += (x[k] - y[k]) * (x[k] - y[k]);
    return sum;
  }
  for (Index k = 0; k < features_; ++k) {
    const double gap = (x[k] - y[k]) + (residuals_[a * features_ + k] - residuals_[b * features_ + k]);
    sum += gap * gap;
  }
  return sum;
}

double Centroids::distance(Id a, Id b, double /*limit*/) const {
  const double terms = term(a) + term(b);
  return rule_ == Update::linear_ward ? 2 * squared_distance(a, b) / terms : squared_distance(a, b) - terms;
}

// How much the rounding of the centres can change a squared distance from x of at most `square`, beyond `slack`.
double Centroids::blur(Id x, double square) const {
  if (summaries_[x].norm <= 0x1p18 * square) return 0;
  const double shift = rounding_of_center(x);
  return (2 * std::sqrt(square) + shift) * shift;
}

Reach Centroids::reach(Id x, double limit) const {
  if (limit == infinity) return {};
  const double widened = limit * (1 + slack);
  if (rule_ == Update::linear_ward) return {widened / 2 * term(x) + blur(x, widened), widened / 2};
  return {widened + term(x) + blur(x, widened), terms_are_squares() ? 1.0 : 0.0};
}

double Centroids::lower_bound(Id a, Id b, double square) const {
  const double least = std::max(0.0, square - blur(a, std::max(square, 0.0)));
  const double terms = term(a) + term(b);
  return (1 - slack) * (rule_ == Update::linear_ward ? 2 * least / terms : least - terms);
}

void Centroids::merge(Id gone, Id kept) {
  Summary& summary = summaries_[kept];
  const double share = share_of(rule_, size(gone), size(kept));
  const double own_share = share_of(rule_, size(kept), size(gone));
  summary.size += size(gone);
  if (terms_are_squares()) {
    summary.term = share * term(gone) + own_share * term(kept) - share * own_share * squared_distance(gone, kept);
  } else if (rule_ == Update::linear_ward) {
    summary.term = 1 / summary.size;
  }
  double* high = &centers_[kept * features_];
  double* low = &residuals_[kept * features_];
  const double* other_high = center(gone);
  const double* other_low = &residuals_[gone * features_];
  for (Index k = 0; k < features_; ++k) {
    const double step = low[k] + share * ((other_high[k] - high[k]) + (other_low[k] - low[k]));
    // Knuth's two-sum: the rounded sum and exactly what it lost.
    const double sum = high[k] + step;
    const double step_taken = sum - high[k];
    low[k] = (high[k] - (sum - step_taken)) + (step - step_taken);
    high[k] = sum;
  }
  // Norms are convex, so this bounds the new one. It also covers what the residuals of the parts lost.
  summary.norm = std::max(summary.norm, summaries_[gone].norm);
}

}  // namespace fasthclust
