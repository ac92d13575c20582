#include "distance/checked_view.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "distance/stored_matrix.hpp"
#include "distance/strips.hpp"
#include "simd/dispatch.hpp"
#include "simd/distance_kernels.hpp"
#include "simd/row_kernels.hpp"
#include "support/atomic_min.hpp"
#include "support/buffer.hpp"

namespace fasthclust {
namespace {

const double* as_doubles(const double* values, Index, double*) { return values; }

const double* as_doubles(const float* values, Index count, double* scratch) {
  kernels<RowKernels>().widen(values, count, scratch);
  return scratch;
}

// Values within this range can be squared, and multiplied by two cluster sizes.
constexpr double least_in_range = 0x1p-480;
constexpr double greatest_in_range = 0x1p470;

// The median of the distinct magnitudes in a sample, so that neither a few huge values nor one that fills most of the
// matrix can move it.
double typical_size(const Dissimilarities& source) {
  constexpr Index sample = 256;
  const Index n = source.size();
  std::vector<double> sizes;
  for (Index k = 0; k < std::min(sample, pair_count(n)); ++k) {
    const Index i = k * 7919 % n;
    const Index j = (i + 1 + (k + k / n) * 104'729 % (n - 1)) % n;
    const double size = std::abs(source.pair(static_cast<Id>(i), static_cast<Id>(j)));
    if (size > 0 && size < infinity) sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  if (sizes.empty()) return 0;
  const double median = sizes[(sizes.size() - 1) / 2];
  return sizes.size() > 2 ? median : std::min(median, 1.0);
}

struct Extremes {
  BadPair lowest{0, 0, infinity};
  double greatest_magnitude = 0;
  double least_magnitude = infinity;  // of the values that are not zero
};

}  // namespace

// Rounding leaves negatives that are tiny beside the other values, or a few steps of the numbers around the 1 in
// 1 - correlation.
bool CheckedView::is_rounding_error(double negative) const {
  const StoredMatrix* matrix = original_->stored();
  const bool single = matrix != nullptr && std::holds_alternative<const float*>(matrix->values());
  const double steps = -negative * (single ? 0x1p25 : 0x1p54);  // in quarters of the machine epsilon
  if (steps <= 64 && steps == std::floor(steps)) return true;
  if (atomic_read(typical_) < 0) as_atomic(typical_).store(typical_size(*original_), std::memory_order_relaxed);
  return steps <= 64 * atomic_read(typical_);
}

const double* CheckedView::without_rounding_errors(const double* values, Index count, double* out) const {
  // Above this, a negative value is certain to be real.
  const double doubtful = atomic_read(typical_) < 0 ? infinity : 0x1p-19 * std::max(1.0, atomic_read(typical_));
  for (Index k = 0; k < count; ++k) {
    double value = values[k];
    if ((value < 0) & (-value <= doubtful) && is_rounding_error(value)) value = 0;
    if (for_squares_ && value < 0) throw OutOfRange();
    out[k] = value;
  }
  if (is_in_range_) return out;
  const Magnitudes sizes = kernels<DistanceKernels>().magnitudes(out, count);
  if (sizes.has_nan || sizes.least < least_in_range || sizes.greatest > greatest_in_range) throw OutOfRange();
  return out;
}

CheckedView CheckedView::trusting() const {
  CheckedView result = *this;
  result.trusts_ = true;
  return result;
}

CheckedView CheckedView::rescaled(Team& team) const {
  std::vector<Extremes> seen(team.size());
  CheckedView(*source_).trusting().for_each_run(
      team, [&](Id row, Id column, std::span<const double> values, int thread) {
        Extremes own = seen[thread];
        for (const double value : values) {
          if (!std::isfinite(value)) throw BadPair(row, column, value);
          if (value < own.lowest.value) own.lowest = BadPair(row, column, value);
          if (value > 0 || (value < 0 && !is_rounding_error(value))) {
            own.greatest_magnitude = std::max(own.greatest_magnitude, std::abs(value));
            own.least_magnitude = std::min(own.least_magnitude, std::abs(value));
          }
          ++column;
        }
        seen[thread] = own;
      });
  const BadPair lowest = std::ranges::min(seen, {}, [](const Extremes& e) { return e.lowest.value; }).lowest;
  const double magnitude = std::ranges::max(seen, {}, &Extremes::greatest_magnitude).greatest_magnitude;
  const double least_magnitude = std::ranges::min(seen, {}, &Extremes::least_magnitude).least_magnitude;
  if (for_squares_ && lowest.value < 0 && !is_rounding_error(lowest.value)) throw BadPair(lowest);

  CheckedView result = *this;
  result.is_in_range_ = true;
  if (magnitude == 0) return result;
  // Leaves room to multiply by two cluster sizes, after any squaring.
  result.exponent_ = std::min((for_squares_ ? 470 : 950) - std::ilogb(magnitude), for_squares_ ? 1000 : 0);
  if (result.exponent_ + std::ilogb(least_magnitude) < (for_squares_ ? -500 : result.exponent_ < 0 ? -1000 : -1100)) {
    throw std::overflow_error("the dissimilarities span too many orders of magnitude for this method in float64");
  }
  return result;
}

CheckedView CheckedView::squaring(bool square) const {
  CheckedView result = *this;
  result.square_ = square;
  return result;
}

CheckedView CheckedView::on(const Dissimilarities& copy) const {
  CheckedView result = *this;
  result.source_ = &copy;
  return result;
}

const double* CheckedView::prepare(const double* values, Index count, double* out) const {
  const auto& kernel = kernels<RowKernels>();
  if (!trusts_ && !kernel.within(values, count, least_in_range, greatest_in_range)) {
    values = without_rounding_errors(values, count, out);
  }
  if (!square_ && exponent_ == 0) return values;
  kernel.transform(values, count, exponent_ == 0 ? 1 : std::ldexp(1.0, exponent_), square_, out);
  return out;
}

double CheckedView::pair(Id i, Id j) const {
  double value = source_->pair(i, j);
  return trusts_ ? converted(value) : *prepare(&value, 1, &value);
}

double CheckedView::converted(double height) const {
  const double scaled = exponent_ == 0 ? height : std::ldexp(height, exponent_);
  return square_ ? scaled * std::abs(scaled) : scaled;
}

double CheckedView::restore(double height) const {
  const double root = square_ ? std::sqrt(height) : height;
  return exponent_ == 0 ? root : std::ldexp(root, -exponent_);
}

const double* CheckedView::stored_run(Index row, Index begin, Index end, double* scratch) const {
  const StoredMatrix& matrix = *source_->stored();
  const Index first = matrix.row_offset(row) + begin;
  const auto widened = [&](const auto* values) { return as_doubles(values + first, end - begin, scratch); };
  return prepare(std::visit(widened, matrix.values()), end - begin, scratch);
}

void CheckedView::for_each_run(Team& team, const RunVisitor& visit) const {
  const Index n = size();
  const bool stored = source_->stored() != nullptr;
  const Index band = std::clamp<Index>(static_cast<Index>(2e7 / (source_->cost() * n)), 1, 32);
  const Index stride = std::min(longest_run, n);
  Buffer<double> scratch(team.size() * band * stride);
  std::vector<Id> ids(stored ? 0 : n);
  std::iota(ids.begin(), ids.end(), 0);
  const auto columns = stored ? nullptr : columns_in_strips(*source_, ids, team);

  // Bands come in a scattered order, so that sorted data does not bring a new record with every row.
  const Index bands = ceil_div(n - 1, band);
  Index step = bands * 5 / 8 + 1;
  while (std::gcd(step, bands) != 1) ++step;
  team.for_each(bands, [&](Index task, int thread) {
    const Index first = task * step % bands * band;
    const Index last = std::min(n - 1, first + band);
    double* tile = scratch.data() + thread * band * stride;
    const auto deliver = [&](Index row, Index begin, Index end, const double* values) {
      visit(static_cast<Id>(row), static_cast<Id>(begin), {values, values + (end - begin)}, thread);
    };
    for (Index row = first; stored && row < last; ++row) {
      for (Index begin = row + 1; begin < n; begin += longest_run) {
        const Index end = std::min(n, begin + longest_run);
        deliver(row, begin, end, stored_run(row, begin, end, tile));
      }
    }
    for (Index left = first / Columns::alignment * Columns::alignment; !stored && left < n; left += longest_run) {
      team.checkpoint();
      const Index end = std::min(n, left + longest_run);
      columns->distances(std::span(ids).subspan(first, last - first), left, end, tile, stride);
      for (Index row = first; row < last; ++row) {
        const Index begin = std::max(left, row + 1);
        double* values = tile + (row - first) * stride + (begin - left);
        if (begin < end) deliver(row, begin, end, prepare(values, end - begin, values));
      }
    }
    team.report(static_cast<double>(task) / bands);
  });
}

}  // namespace fasthclust
