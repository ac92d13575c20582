#include "simd/row_kernels.hpp"

#include "formulas/fold.hpp"
#include "simd/vector.hpp"

namespace fasthclust {
namespace {

Doubles load(const double* values) { return Doubles::load_unaligned(values); }

template <bool Masked>
Least least_of(const double* row, const double* sizes, Index begin, Index end) {
  const auto live = [&](Index i) {
    if constexpr (Masked) return xsimd::select(load(sizes + i) > 0.0, load(row + i), Doubles(infinity));
    return load(row + i);
  };
  const auto is_live = [&](Index i) { return !Masked || sizes[i] > 0; };

  Doubles first(infinity);
  Doubles second(infinity);
  Index i = begin;
  for (; i + 2 * double_lanes <= end; i += 2 * double_lanes) {
    first = xsimd::min(first, live(i));
    second = xsimd::min(second, live(i + double_lanes));
  }
  double value = xsimd::reduce_min(xsimd::min(first, second));
  for (; i < end; ++i) value = is_live(i) && row[i] < value ? row[i] : value;
  if (value == infinity) return {infinity, begin};

  i = begin;
  while (i + double_lanes <= end && xsimd::none(live(i) == value)) i += double_lanes;
  while (!is_live(i) || row[i] != value) ++i;
  return {value, i};
}

Least least(const double* row, const double* sizes, Index begin, Index end) {
  return sizes != nullptr ? least_of<true>(row, sizes, begin, end) : least_of<false>(row, sizes, begin, end);
}

void update(Update rule, const Join& shared_join, const double* lower, const double* higher, const double* sizes,
            Index count, double* out) {
  with_rule(rule, [=]<Update Rule>() {
    const Join join = shared_join;  // A copy cannot alias `out`, so it stays in registers.
    for (Index i = 0; i < count; i += double_lanes) {
      updated<Rule>(load(lower + i), load(higher + i), load(sizes + i), join).store_unaligned(out + i);
    }
  });
}

Index below(const double* row, const double* ceilings, double least_ceiling, Index count, Id* positions) {
  Index found = 0;
  Index i = 0;
  for (; i + double_lanes <= count; i += double_lanes) {
    const Doubles ceiling = xsimd::max(load(ceilings + i), Doubles(least_ceiling));
    for (auto hits = (load(row + i) < ceiling).mask(); hits != 0; hits &= hits - 1) {
      positions[found++] = static_cast<Id>(i + lowest_bit(hits));
    }
  }
  for (; i < count; ++i) {
    if (row[i] < ceilings[i] || row[i] < least_ceiling) positions[found++] = static_cast<Id>(i);
  }
  return found;
}

void fold(Update rule, const double* values, double weight, Index count, double* results) {
  with_fold(rule, [=]<Fold Kind>() {
    Index i = 0;
    for (; i + double_lanes <= count; i += double_lanes) {
      folded<Kind>(load(results + i), load(values + i), weight).store_unaligned(results + i);
    }
    for (; i < count; ++i) results[i] = folded<Kind>(Doubles(results[i]), Doubles(values[i]), weight).first();
  });
}

bool within(const double* values, Index count, double low, double high) {
  Doubles::batch_bool_type lanes_good(true);
  Index i = 0;
  for (; i + double_lanes <= count; i += double_lanes) {
    const Doubles value = load(values + i);
    lanes_good = lanes_good & (((value >= low) & (value <= high)) | (value == 0.0));
  }
  bool good = xsimd::all(lanes_good);
  for (; i < count; ++i) good = good && (values[i] == 0 || (values[i] >= low && values[i] <= high));
  return good;
}

void transform(const double* values, Index count, double floor, double scale, bool square, double* out) {
  for (Index i = 0; i < count; ++i) {
    const double value = (values[i] < floor ? floor : values[i]) * scale;
    out[i] = value * (square ? value : 1.0);
  }
}

void widen(const float* values, Index count, double* out) {
  for (Index i = 0; i < count; ++i) out[i] = values[i];
}

}  // namespace

template <>
const RowKernels& kernel_table<RowKernels, compiled_set>() {
  static constexpr RowKernels table{least, update, below, fold, within, transform, widen};
  return table;
}

}  // namespace fasthclust
