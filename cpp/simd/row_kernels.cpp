#include "simd/row_kernels.hpp"

#include "formulas/reduction.hpp"
#include "simd/vector.hpp"

namespace fasthclust {
namespace {

template <bool Masked>
Least least_of(const double* row, const double* sizes, Index begin, Index end) {
  const auto live = [&](Index i) {
    if constexpr (Masked) return xsimd::select(load(sizes + i) > 0.0, load(row + i), Doubles(infinity));
    return load(row + i);
  };
  if (end - begin < double_lanes) {
    Least best{infinity, begin};
    for (Index i = begin; i < end; ++i) {
      if ((!Masked || sizes[i] > 0) && row[i] < best.value) best = {row[i], i};
    }
    return best;
  }

  // In a long row each lane remembers the block in which it last fell, so only one block has to be read twice.
  constexpr Index block = 4 * double_lanes;
  double value = infinity;
  Index start = begin;
  Index i = begin;
  if (end - begin >= 6 * block) {
    Doubles best(infinity);
    Doubles starts(0.0);
    for (Doubles current(static_cast<double>(begin)); i + block <= end; i += block, current += block) {
      const Doubles low = xsimd::min(xsimd::min(live(i), live(i + double_lanes)),
                                     xsimd::min(live(i + 2 * double_lanes), live(i + 3 * double_lanes)));
      starts = xsimd::select(low < best, current, starts);
      best = xsimd::min(best, low);
    }
    value = xsimd::reduce_min(best);
    start = static_cast<Index>(xsimd::reduce_min(xsimd::select(best == value, starts, Doubles(infinity))));
  }
  // The last vector overlaps the one before.
  const Index last = end - double_lanes;
  Doubles lanes = live(last);
  for (Index k = i; k < last; k += double_lanes) lanes = xsimd::min(lanes, live(k));
  if (const double rest = xsimd::reduce_min(lanes); rest < value) {
    value = rest;
    start = i;
  }
  if (value == infinity) return {infinity, begin};

  for (i = start; i < last; i += double_lanes) {
    if (const auto equal = (live(i) == value).mask(); equal != 0) return {value, i + lowest_bit(equal)};
  }
  return {value, last + lowest_bit((live(last) == value).mask())};
}

Least least(const double* row, const double* sizes, Index begin, Index end) {
  return sizes != nullptr ? least_of<true>(row, sizes, begin, end) : least_of<false>(row, sizes, begin, end);
}

Least first_within(const double* row, const double* sizes, double limit, Index begin, Index end) {
  Index i = begin;
  while (i + double_lanes <= end && xsimd::none((load(row + i) <= limit) & (load(sizes + i) > 0.0))) i += double_lanes;
  while (i < end && !(row[i] <= limit && sizes[i] > 0)) ++i;
  return {i < end ? row[i] : infinity, i};
}

void update(Update rule, const Join& shared_join, const double* lower, const double* higher, const double* sizes,
            Index count, double* out) {
  with_rule(rule, [=]<Update Rule> {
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

void reduce(Update rule, const double* values, double weight, Index count, double* results) {
  with_reduction(rule, [=]<Reduction Kind> {
    Index i = 0;
    for (; i + double_lanes <= count; i += double_lanes) {
      reduced<Kind>(load(results + i), load(values + i), weight).store_unaligned(results + i);
    }
    for (; i < count; ++i) results[i] = reduced<Kind>(Doubles(results[i]), Doubles(values[i]), weight).first();
  });
}

bool within(const double* values, Index count, double low, double high) {
  const auto good = [&](auto value) { return ((value >= low) & (value <= high)) | (value == 0.0); };
  if (count < double_lanes) {
    for (Index i = 0; i < count; ++i) {
      if (!good(values[i])) return false;
    }
    return true;
  }
  auto lanes = good(load(values + count - double_lanes));
  for (Index i = 0; i + double_lanes < count; i += double_lanes) lanes = lanes & good(load(values + i));
  return xsimd::all(lanes);
}

void mirror(double* square, Index size, Index stride) {
  for (Index top = 0; top < size; top += double_lanes) {
    for (Index left = top; left < size; left += double_lanes) {
      Doubles tile[double_lanes];  // NOLINT(*-avoid-c-arrays)
      FASTHCLUST_UNROLL
      for (Index r = 0; r < double_lanes; ++r) tile[r] = load(square + (top + r) * stride + left);
      xsimd::transpose(tile, tile + double_lanes);
      FASTHCLUST_UNROLL
      for (Index r = 0; r < double_lanes; ++r) {
        double* row = square + (left + r) * stride + top;
        const auto lower = Doubles::batch_bool_type::from_mask((std::uint64_t{1} << r) - 1);
        (left == top ? xsimd::select(lower, tile[r], load(row)) : tile[r]).store_unaligned(row);
      }
    }
  }
}

void transform(const double* values, Index count, double scale, bool square, double* out) {
  for (Index i = 0; i < count; ++i) {
    const double value = values[i] * scale;
    out[i] = value * (square ? value : 1.0);
  }
}

void widen(const float* values, Index count, double* out) {
  for (Index i = 0; i < count; ++i) out[i] = values[i];
}

}  // namespace

template <>
const RowKernels& kernel_table<RowKernels, compiled_set>() {
  static constexpr RowKernels table{least, first_within, update, below, reduce, within, mirror, transform, widen};
  return table;
}

}  // namespace fasthclust
