#include "distance/checked_view.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "distance/stored_matrix.hpp"
#include "distance/strips.hpp"
#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"
#include "support/buffer.hpp"

namespace fasthclust {
namespace {

const double* as_doubles(const double* values, Index, double*) { return values; }

const double* as_doubles(const float* values, Index count, double* scratch) {
  kernels<RowKernels>().widen(values, count, scratch);
  return scratch;
}

struct Extremes {
  BadPair lowest{0, 0, infinity};
  double highest = -infinity;
  double least_magnitude = infinity;  // of the values that are not zero
};

// Rounding leaves negatives that are tiny beside the other values, or beside the 1 in 1 - correlation.
bool is_rounding_error(double negative, double highest, const Dissimilarities& source) {
  const bool single = source.stored() != nullptr && std::holds_alternative<const float*>(source.stored()->values());
  const double unit = single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  return -negative <= 16 * unit * highest || (-negative >= unit / 4 && -negative <= 16 * unit);
}

}  // namespace

CheckedView CheckedView::trusting() const {
  CheckedView result = *this;
  result.inspected_ = true;
  return result;
}

CheckedView CheckedView::inspected(bool squared, Team& team) const {
  CheckedView result = CheckedView(*source_).trusting();
  std::vector<Extremes> seen(team.size());
  result.for_each_run(team, [&](Id row, Id column, std::span<const double> values, int thread) {
    Extremes own = seen[thread];
    for (const double value : values) {
      if (!std::isfinite(value)) throw BadPair(row, column, value);
      if (value < own.lowest.value) own.lowest = BadPair(row, column, value);
      own.highest = std::max(own.highest, value);
      if (value != 0) own.least_magnitude = std::min(own.least_magnitude, std::abs(value));
      ++column;
    }
    seen[thread] = own;
  });
  const BadPair lowest = std::ranges::min(seen, {}, [](const Extremes& e) { return e.lowest.value; }).lowest;
  const double highest = std::ranges::max(seen, {}, &Extremes::highest).highest;
  const double least_magnitude = std::ranges::min(seen, {}, &Extremes::least_magnitude).least_magnitude;

  if (lowest.value < 0 && is_rounding_error(lowest.value, highest, *source_)) {
    result.floor_ = 0;
  } else if (lowest.value < 0) {
    if (squared) throw BadPair(lowest);
    result.has_negatives_ = true;
  }
  const double magnitude = std::max(highest, -lowest.value);
  if (magnitude == 0) return result;
  // Leaves room to multiply by two cluster sizes, after any squaring.
  const int room = squared ? 470 : 950;
  result.exponent_ = std::min(room - std::ilogb(magnitude), squared ? 1000 : 0);
  if (result.exponent_ + std::ilogb(least_magnitude) < (squared ? -500 : result.exponent_ < 0 ? -1000 : -1100)) {
    throw std::overflow_error("the dissimilarities span too many orders of magnitude for this method in float64");
  }
  return result;
}

CheckedView CheckedView::squaring(bool square) const {
  CheckedView result = *this;
  result.square_ = square;
  return result;
}

CheckedView CheckedView::on(const Dissimilarities& source) const {
  CheckedView result = *this;
  result.source_ = &source;
  return result;
}

const double* CheckedView::prepare(const double* values, Index count, double* out) const {
  const auto& kernel = kernels<RowKernels>();
  if (!inspected_ && !kernel.within(values, count, 0x1p-480, 0x1p470)) throw OutOfRange();
  if (is_plain()) return values;
  kernel.transform(values, count, floor_, exponent_ == 0 ? 1 : std::ldexp(1.0, exponent_), square_, out);
  return out;
}

double CheckedView::pair(Id i, Id j) const {
  double value = source_->pair(i, j);
  return *prepare(&value, 1, &value);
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
