#include "simd/distance_kernels.hpp"

#include "simd/distance_terms.hpp"
#include "simd/vector.hpp"
#include "support/prefetch.hpp"

namespace fasthclust {
namespace {

constexpr Index smaller(Index a, Index b) { return a < b ? a : b; }

// A term over every feature, with equal weights.
template <class T>
struct Plain : T {
  static void add_feature(const PointSet& points, Doubles* sum, Doubles a, Doubles b, Index, bool odd) {
    T::add(points, sum, a, b, Unit{odd});
  }
  static Doubles result(const PointSet& points, const Doubles* sum, const double* row_tail, Doubles column_tail) {
    return T::finish(sum, Pair<Unit>{points, points.total_weight, {}, row_tail, column_tail});
  }
};

// A term over the features that both rows have. One more sum holds their weight.
template <class T>
struct Weighted : T {
  static constexpr int sums = T::sums + 1;
  static void add_feature(const PointSet& points, Doubles* sum, Doubles a, Doubles b, Index k, bool) {
    const auto present = is_number(a) & is_number(b);
    const Doubles weight = zero_unless(present, points.weights[k]);
    T::add(points, sum, zero_unless(present, a), zero_unless(present, b), weight);
    sum[T::sums] += weight;
  }
  static Doubles result(const PointSet& points, const Doubles* sum, const double* row_tail, Doubles column_tail) {
    const Doubles weight = sum[T::sums];
    const Pair<Doubles> pair{points, weight, weight / points.total_weight, row_tail, column_tail};
    return nan_unless(weight > 0.0, T::finish(sum, pair));
  }
};

// SciPy sums the even and the odd features apart, and adds a last one without a partner at the end. So the two
// sums take turns, and the latest term waits in a third.
struct StandardizedEuclidean : Term {
  static constexpr int sums = 3;
  static void add_feature(const PointSet& points, Doubles* sum, Doubles a, Doubles b, Index k, bool) {
    const Doubles grown = sum[0] + sum[2];
    sum[0] = sum[1];
    sum[1] = grown;
    sum[2] = (a - b) * (a - b) / points.spread[k];
  }
  static Doubles result(const PointSet& points, const Doubles* sum, const double*, Doubles) {
    return xsimd::sqrt(points.features % 2 == 0 ? (sum[0] + sum[2]) + sum[1] : (sum[0] + sum[1]) + sum[2]);
  }
};

// Every lane computes the same pair, which gives the bits that a block gives.
template <class M>
double pair(const PointSet& points, Id i, Id j) {
  const double* a = points.values + i * points.stride;
  const double* b = points.values + j * points.stride;
  Doubles sum[M::sums];
  for (Doubles& s : sum) s = 0.0;
  for (Index k = 0; k < points.features; ++k) M::add_feature(points, sum, a[k], b[k], k, false);
  return M::result(points, sum, a + points.features, M::has_tail ? b[points.features] : 0.0).first();
}

// The register tile of a metric: its running sums take half of the registers.
template <class M>
struct Shape {
  static constexpr int registers = double_lanes == 8 ? 16 : 8;
  static constexpr int vectors = M::is_slow || M::sums > 2 ? 1 : 4 / M::sums;
  static constexpr int rows = M::is_slow ? 1 : registers / (vectors * M::sums);
  static constexpr Index width = vectors * double_lanes;
};

// One tile's work on features [from, to). Between such runs the sums wait in `parked`.
struct Run {
  const double* columns;  // at feature `from`
  Index column_count;
  Index from;
  Index to;
};

template <class M, int Rows, int Vectors = Shape<M>::vectors, Index PanelWidth = panel_width>
XSIMD_INLINE void tile(const PointSet& points, const Id* rows, const Run& run, Doubles* parked, double* out,
                       Index stride) {
  constexpr Index width = Vectors * double_lanes;
  constexpr int count = Rows * Vectors * M::sums;
  const double* row[Rows];
  for (int r = 0; r < Rows; ++r) row[r] = points.values + rows[r] * points.stride + (run.from - points.first_feature);
  Doubles sum[count];
  if (run.from == 0) {
    FASTHCLUST_UNROLL for (int s = 0; s < count; ++s) sum[s] = 0.0;
  } else {
    FASTHCLUST_UNROLL for (int s = 0; s < count; ++s) sum[s] = parked[s];
  }
  const auto column = [&](Index k, int v) {
    return Doubles::load_aligned(run.columns + (k - run.from) * PanelWidth + v * double_lanes);
  };

  for (Index k = run.from; k < run.to; ++k) {
    FASTHCLUST_UNROLL for (int t = 0; t < Rows * Vectors; ++t) {
      M::add_feature(points, sum + t * M::sums, row[t / Vectors][k - run.from], column(k, t % Vectors), k, t % 2 == 1);
    }
  }

  if (run.to < points.features) {
    FASTHCLUST_UNROLL for (int s = 0; s < count; ++s) parked[s] = sum[s];
    return;
  }
  // A tile that overhangs the last column goes through a buffer.
  const bool whole = run.column_count >= width;
  double edge[Rows * width];
  double* const target = whole ? out : edge;
  const Index target_stride = whole ? stride : width;
  FASTHCLUST_UNROLL for (int t = 0; t < Rows * Vectors; ++t) {
    const Doubles tail = M::has_tail ? column(run.to, t % Vectors) : Doubles(0.0);
    M::result(points, sum + t * M::sums, row[t / Vectors] + (run.to - run.from), tail)
        .store_unaligned(target + t / Vectors * target_stride + t % Vectors * double_lanes);
  }
  if (whole) return;
  for (int r = 0; r < Rows; ++r) {
    for (Index c = 0; c < run.column_count; ++c) out[r * stride + c] = edge[r * width + c];
  }
}

inline const double* column_at(const PointSet& points, const double* panels, Index c) {
  return panels + (c - c % panel_width) * points.stride + c % panel_width;
}

template <class M>
void one_row(const PointSet points, const Id* row, const double* panels, Index column_count, double* out) {
  for (Index c = 0; c < column_count; c += Shape<M>::width) {
    tile<M, 1>(points, row, {column_at(points, panels, c), column_count - c, 0, points.features}, nullptr, out + c, 0);
  }
}

// A run of features of one panel stays in the first-level cache while a band of rows passes over it, and that run
// of the band stays in the second while it meets a group of panels.
template <class M>
void whole_tiles(const PointSet points, const Id* rows, Index row_count, const double* panels, Index column_count,
                 double* out, Index stride) {
  using S = Shape<M>;
  constexpr Index depth = 128;
  constexpr Index band = 64 / S::rows * S::rows;
  constexpr Index group = M::sums == 1 ? 2 * panel_width : M::sums == 2 ? panel_width : panel_width / 2;
  Doubles parked[band * group / double_lanes * M::sums];
  for (Index left = 0; left < column_count; left += group) {
    for (Index top = 0; top < row_count; top += band) {
      for (Index from = 0; from < points.features; from += depth) {
        Doubles* slot = parked;
        for (Index c = left; c < smaller(left + group, column_count); c += S::width) {
          const Run run{column_at(points, panels, c) + from * panel_width, column_count - c, from,
                        smaller(from + depth, points.features)};
          for (Index r = top; r < smaller(top + band, row_count); r += S::rows) {
            tile<M, S::rows>(points, rows + r, run, slot, out + r * stride + c, stride);
            slot += S::rows * S::vectors * M::sums;
          }
        }
      }
    }
  }
}

template <class M>
void block(const PointSet& points, const Id* rows, Index row_count, const double* panels, Index column_count,
           double* out, Index stride) {
  Index tiled = 0;
  if constexpr (!M::is_slow) {
    tiled = row_count - row_count % Shape<M>::rows;
    if (tiled > 0) whole_tiles<M>(points, rows, tiled, panels, column_count, out, stride);
  }
  for (Index r = tiled; r < row_count; ++r) one_row<M>(points, rows + r, panels, column_count, out + r * stride);
}

// Packs one run of one narrow panel at a time, which stays in the first-level cache while the rows pass over it.
template <class M>
void step(const PointSet& shared, const Patch& patch, Index from) {
  constexpr int vectors = 2;
  constexpr int rows = Shape<M>::registers / vectors;
  constexpr Index width = vectors * double_lanes;
  static_assert(Patch::unit % width == 0);
  const PointSet points = shared;
  const Index to = smaller(from + Patch::depth, points.features);
  alignas(64) double panel[(Patch::depth + 1) * width];
  auto* slot = reinterpret_cast<Doubles*>(patch.sums);
  // Runs are too short for the processor to foresee, so each tile asks for a few rows and columns of the next.
  Index next_row = patch.top;
  Index next_column = patch.left;
  const auto fetch = [&](Index& next, Index end) {
    if (next >= end || points.stride < points.features) return;
    const double* values = points.values + next++ * points.stride;
    for (Index k = to; k < smaller(to + Patch::depth, points.features); k += 8) prefetch(values + k);
  };
  for (Index left = patch.left; left < patch.right; left += width) {
    const double* columns[width];
    for (Index c = 0; c < width; ++c) columns[c] = points.values + smaller(left + c, patch.right - 1) * points.stride;
    for (Index k = from; k < to + Index{M::has_tail}; ++k) {
      FASTHCLUST_UNROLL for (Index c = 0; c < width; ++c) panel[(k - from) * width + c] =
          columns[c][k - points.first_feature];
    }
    const Index bottom = smaller(patch.bottom, smaller(left + width, patch.right) - 1);
    for (Index top = patch.top; top < bottom; top += rows, slot += Index{rows} * vectors) {
      fetch(next_row, smaller(patch.bottom, patch.left));
      fetch(next_column, patch.right);
      Id ids[rows];
      for (int r = 0; r < rows; ++r) ids[r] = static_cast<Id>(smaller(top + r, bottom - 1));
      tile<M, rows, vectors, width>(points, ids, {panel, patch.right - left, from, to}, slot,
                                    patch.out + (top - patch.top) * Patch::stride + (left - patch.left), Patch::stride);
    }
  }
}

// The quadratic form of each lane's difference, under which equal differences stay exact ties. Its sums keep SciPy's
// order: the even and the odd features apart, and a last one without a partner at the end. A feature in which no
// lane differs would add only zeros, and is left out.
template <class Difference>
Doubles mahalanobis(const PointSet& points, const Difference& difference_in) {
  const Index features = points.features;
  const Index paired = features - features % 2;
  auto* differences = reinterpret_cast<Doubles*>(points.scratch);
  auto* kept = reinterpret_cast<Index*>(differences + features);
  Index count = 0;
  Index ends[3];
  for (Index part = 0; part < 3; ++part) {
    for (Index k = part < 2 ? part : paired; k < (part < 2 ? paired : features); k += 2) {
      differences[count] = difference_in(k);
      kept[count] = k;
      count += Index{xsimd::any(differences[count] != 0.0)};
    }
    ends[part] = count;
  }

  constexpr int group = 4;  // rows of the matrix at a time, so that their additions overlap
  Doubles form = 0.0;
  for (Index part = 0, first = 0; part < 3; first = ends[part++]) {
    Doubles outer = 0.0;
    for (Index m = first; m < ends[part]; m += group) {
      const double* rows[group];
      Doubles products[group];
      FASTHCLUST_UNROLL for (int r = 0; r < group; ++r) {
        rows[r] = points.spread + kept[smaller(m + r, ends[part] - 1)] * features;
        products[r] = 0.0;
      }
      Index k = 0;
      for (const Index end : ends) {
        Doubles inner[group] = {0.0, 0.0, 0.0, 0.0};
        for (; k < end; ++k) {
          FASTHCLUST_UNROLL for (int r = 0; r < group; ++r) inner[r] += rows[r][kept[k]] * differences[k];
        }
        FASTHCLUST_UNROLL for (int r = 0; r < group; ++r) products[r] += inner[r];
      }
      FASTHCLUST_UNROLL for (int r = 0; r < group; ++r) {
        if (m + r < ends[part]) outer += products[r] * differences[m + r];
      }
    }
    form += outer;
  }
  return xsimd::sqrt(xsimd::max(form, Doubles(0.0)));
}

// The same sums in registers. With this few features, that is quicker than looking for those to leave out.
template <int Features, class Difference>
Doubles short_mahalanobis(const PointSet& points, const Difference& difference_in) {
  Doubles differences[Features];
  Doubles products[Features];
  const auto dot_with_differences = [&](const auto* values) {
    Doubles sums[] = {0.0, 0.0};
    FASTHCLUST_UNROLL for (int k = 0; k < Features - Features % 2; ++k) {
      sums[k % 2] = k < 2 ? values[k] * differences[k] : sums[k % 2] + values[k] * differences[k];
    }
    const Doubles paired = sums[0] + sums[1];
    return Features % 2 == 0 ? paired : paired + values[Features - 1] * differences[Features - 1];
  };
  FASTHCLUST_UNROLL for (int k = 0; k < Features; ++k) differences[k] = difference_in(k);
  FASTHCLUST_UNROLL for (Index k = 0; k < Features; ++k) products[k] =
      dot_with_differences(points.spread + k * Features);
  return xsimd::sqrt(xsimd::max(dot_with_differences(products) + 0.0, Doubles(0.0)));  // Adding 0 turns -0 into 0.
}

double mahalanobis_pair(const PointSet& points, Id i, Id j) {
  const double* a = points.values + i * points.stride;
  const double* b = points.values + j * points.stride;
  return mahalanobis(points, [&](Index k) { return Doubles(a[k] - b[k]); }).first();
}

// `Features` is their number, or 0 for any.
template <int Features>
void mahalanobis_block(const PointSet& points, const Id* rows, Index row_count, const double* panels,
                       Index column_count, double* out, Index stride) {
  if constexpr (Features > 0) {
    if (points.features != Features) {
      return mahalanobis_block<Features - 1>(points, rows, row_count, panels, column_count, out, stride);
    }
  }
  for (Index c = 0; c < column_count; c += double_lanes) {
    const double* columns = column_at(points, panels, c);
    for (Index r = 0; r < row_count; ++r) {
      const double* row = points.values + rows[r] * points.stride;
      const auto difference_in = [&](Index k) { return row[k] - load(columns + k * panel_width); };
      Doubles distances;
      if constexpr (Features > 0) {
        distances = short_mahalanobis<Features>(points, difference_in);
      } else {
        distances = mahalanobis(points, difference_in);
      }
      if (c + double_lanes <= column_count) {
        distances.store_unaligned(out + r * stride + c);
      } else {
        for (Index lane = 0; c + lane < column_count; ++lane) out[r * stride + c + lane] = distances.get(lane);
      }
    }
  }
}

template <class M>
DistanceKernel kernel() {
  if constexpr (M::sums == 1 && !M::is_slow) return {pair<M>, block<M>, step<M>};
  return {pair<M>, block<M>, nullptr};
}

template <class T>
DistanceKernel either(bool weighted) {
  return weighted ? kernel<Weighted<T>>() : kernel<Plain<T>>();
}

DistanceKernel choose(Formula formula, bool weighted) {
  switch (formula) {
    case Formula::euclidean:
      return either<Euclidean>(weighted);
    case Formula::sqeuclidean:
      return either<SquaredEuclidean>(weighted);
    case Formula::seuclidean:
      return kernel<StandardizedEuclidean>();
    case Formula::mahalanobis:
      return {mahalanobis_pair, mahalanobis_block<8>, nullptr};
    case Formula::cityblock:
      return either<Cityblock>(weighted);
    case Formula::chebyshev:
      return either<Chebyshev>(weighted);
    case Formula::minkowski:
      return either<Minkowski<vector_pow, vector_pow>>(weighted);
    case Formula::minkowski_libm:
      return either<Minkowski<libm_pow, libm_pow>>(weighted);
    case Formula::minkowski_whole:
      return either<Minkowski<vector_pow, libm_pow>>(weighted);
    case Formula::canberra:
      return either<Canberra>(weighted);
    case Formula::canberra_r:
      return either<CanberraR>(weighted);
    case Formula::braycurtis:
      return either<BrayCurtis>(weighted);
    case Formula::hamming:
      return either<Hamming>(weighted);
    case Formula::gower:
      return either<Gower>(weighted);
    case Formula::haversine:
      return kernel<Plain<Haversine>>();
    case Formula::jensenshannon:
      return kernel<Plain<JensenShannon<add_vector_logs>>>();
    case Formula::jensenshannon_libm:
      return kernel<Plain<JensenShannon<add_libm_logs>>>();
    case Formula::unit_dot:
      return kernel<Plain<UnitDot>>();
    case Formula::rank_dot:
      return kernel<Plain<RankDot>>();
    case Formula::partial_cosine:
      return kernel<Weighted<PartialCosine>>();
    case Formula::partial_pearson:
      return kernel<Weighted<PartialPearson>>();
    case Formula::flags:
      return kernel<Weighted<Flags>>();
    case Formula::yule_flags:
      return kernel<Weighted<YuleFlags>>();
    case Formula::packed_flags:
      break;
  }
  return kernel<Plain<PackedFlags>>();
}

// Several rows at a time, so that their additions overlap.
void self_dots(const double* rows, Index count, Index features, double* out) {
  constexpr int group = 8;
  for (Index first = 0; first < count; first += group) {
    const double* row[group];
    Doubles sum[group];
    for (int r = 0; r < group; ++r) {
      row[r] = rows + smaller(first + r, count - 1) * features;
      sum[r] = 0.0;
    }
    for (Index k = 0; k < features; ++k) {
      FASTHCLUST_UNROLL for (int r = 0; r < group; ++r) UnitDot::add({}, sum + r, row[r][k], row[r][k], {});
    }
    FASTHCLUST_UNROLL for (int r = 0; r < group; ++r) {
      if (first + r < count) out[first + r] = sum[r].first();
    }
  }
}

// Taking a value out moves the rank of each other value one step towards its own. Unequal ranks differ by 2 or more.
inline Doubles ranks_without_dropped(const RankedRow& row, Doubles ranks) {
  Doubles moved = ranks;
  for (Index d = 0; d < row.dropped_count; ++d) {
    moved -= xsimd::min(xsimd::max(ranks - row.dropped[d], Doubles(-1.0)), Doubles(1.0));
  }
  return moved;
}

// These ranks are integers with mean 0, so the sums need no centring.
double spearman(const RankedRow& a, const RankedRow& b, Index padded_features) {
  Doubles ab = 0.0;
  Doubles aa = 0.0;
  Doubles bb = 0.0;
  for (Index k = 0; k < padded_features; k += double_lanes) {
    Doubles x = Doubles::load_unaligned(a.ranks + k);
    Doubles y = Doubles::load_unaligned(b.ranks + k);
    const auto present = is_number(x) & is_number(y);
    x = zero_unless(present, ranks_without_dropped(a, x));
    y = zero_unless(present, ranks_without_dropped(b, y));
    ab = xsimd::fma(x, y, ab);
    aa = xsimd::fma(x, x, aa);
    bb = xsimd::fma(y, y, bb);
  }
  return from_rank_sums(xsimd::reduce_add(ab), xsimd::reduce_add(aa), xsimd::reduce_add(bb)).first();
}

Magnitudes magnitudes(const double* values, Index count) {
  Doubles least = infinity;
  Doubles greatest = 0.0;
  Doubles::batch_bool_type has_nan(false);
  const auto see = [&](Doubles x) {
    const Doubles size = xsimd::abs(x);
    least = xsimd::min(least, xsimd::select(size > 0.0, size, Doubles(infinity)));
    greatest = xsimd::max(greatest, zero_unless(size > 0.0, size));
    has_nan = has_nan | xsimd::isnan(x);
  };
  Index k = 0;
  for (; k + double_lanes <= count; k += double_lanes) see(Doubles::load_unaligned(values + k));
  for (; k < count; ++k) see(values[k]);
  return {xsimd::reduce_min(least), xsimd::reduce_max(greatest), xsimd::any(has_nan)};
}

template <class T>
void widen_from(const PointRows& rows, Index row, Index from, Index to, double* __restrict out) {
  const T* values = static_cast<const T*>(rows.values) + row * rows.stride + from;
  if (rows.scales == nullptr) {
    for (Index k = 0; k < to - from; ++k) out[k] = static_cast<double>(values[k]);
    return;
  }
  const RowScale scale = rows.scales[row];
  for (Index k = 0; k < to - from; ++k) {
    out[k] = ((static_cast<double>(values[k]) - scale.origin) - scale.mean) * scale.factor;
  }
}

void widen(const PointRows& rows, Index row, Index from, Index to, double* out) {
  switch (rows.element) {
    case Element::float64:
      return widen_from<double>(rows, row, from, to, out);
    case Element::float32:
      return widen_from<float>(rows, row, from, to, out);
    case Element::uint8:
      return widen_from<std::uint8_t>(rows, row, from, to, out);
    case Element::int8:
      return widen_from<std::int8_t>(rows, row, from, to, out);
  }
}

}  // namespace

template <>
const DistanceKernels& kernel_table<DistanceKernels, compiled_set>() {
  static constexpr DistanceKernels table{choose, self_dots, spearman, magnitudes, widen};
  return table;
}

}  // namespace fasthclust
