#include "simd/resampling_kernels.hpp"

#include <numeric>
#include <type_traits>

#include "simd/distance_terms.hpp"
#include "simd/vector.hpp"

namespace fasthclust {
namespace {

constexpr Index replicates = ResamplingKernel::replicates;
constexpr Index most_features = ResamplingKernel::most_features;

// The register tile. A row is one sum of one pair.
constexpr Index tile_rows = 6;
constexpr Index tile_vectors = double_lanes == 8 ? 4 : 2;

// A replicate has no slower way to fall back on, so this gives up only on a row that is constant to within rounding.
struct Pearson : PartialPearson {
  static Doubles finish(const Doubles* sum, const auto& pair) {
    const Doubles per_weight = 1.0 / pair.weight;
    const auto about_means = [&](int product, int x, int y) { return sum[product] - sum[x] * sum[y] * per_weight; };
    const Doubles centred[] = {about_means(0, 3, 4), about_means(1, 3, 3), about_means(2, 4, 4)};
    return nan_unless((centred[1] > 1e-11 * sum[1]) & (centred[2] > 1e-11 * sum[2]),
                      PartialCosine::finish(centred, pair));
  }
};

// Which of a metric's sums are kept for each pair. With gaps, one more holds the weight of the common features.
template <class T, bool HasGaps>
struct Resampled {
  static constexpr bool has_moments = !HasGaps && (std::is_same_v<T, PartialCosine> || std::is_same_v<T, Pearson>);
  static constexpr bool takes_largest = std::is_same_v<T, Chebyshev>;
  static constexpr int first = std::is_same_v<T, Flags> ? 1 : 0;  // Jaccard's formula has no use for sum 0.
  static constexpr int sums = has_moments ? 1 : T::sums - first + int{HasGaps};

  // Calls keep(s, term) for what one draw of a feature adds to each sum s.
  static void terms(const PointSet& points, Doubles a, Doubles b, const auto& keep) {
    Doubles term[T::sums + 1];
    FASTHCLUST_UNROLL for (Doubles& t : term) t = 0.0;
    if constexpr (HasGaps) {
      const auto present = is_number(a) & is_number(b);
      term[T::sums] = zero_unless(present, 1.0);
      T::add(points, term, zero_unless(present, a), zero_unless(present, b), term[T::sums]);
    } else {
      T::add(points, term, a, b, Doubles(1.0));
    }
    FASTHCLUST_UNROLL for (int s = 0; s < sums; ++s) keep(s, term[first + s]);
  }

  // `kept(s)` gives a sum of the pair, and `moment(side, power)` one of either row.
  static Doubles distance(const PointSet& points, const auto& kept, const auto& moment) {
    Doubles sum[T::sums + 1];
    FASTHCLUST_UNROLL for (int s = 0; s <= T::sums; ++s) {
      if (s >= first && s < first + sums) {
        sum[s] = kept(s - first);
      } else {
        sum[s] = has_moments && s < T::sums ? moment((s - 1) % 2, s < 3 ? 2 : 1) : Doubles(0.0);
      }
    }
    if constexpr (HasGaps) {
      const Doubles weight = sum[T::sums];
      const Pair<Doubles> pair{points, weight, weight / points.total_weight, nullptr, 0.0};
      return nan_unless(weight > 0.0, T::finish(sum, pair));
    } else {
      return T::finish(sum, Pair<Unit>{points, points.total_weight, {}, nullptr, 0.0});
    }
  }
};

template <class M>
void write_terms(const PointSet& points, const double* a, const double* b, Index features, double* terms) {
  Index f = 0;
  for (; f + double_lanes <= features; f += double_lanes) {
    M::terms(points, load(a + f), load(b + f),
             [&](int s, Doubles term) { term.store_aligned(terms + s * most_features + f); });
  }
  for (; f < features; ++f) {
    M::terms(points, a[f], b[f], [&](int s, Doubles term) { terms[s * most_features + f] = term.first(); });
  }
}

template <Index Rows, bool Largest>
void add_tile(Index rows, const double* terms, Index features, const double* weights, double* sums) {
  if constexpr (Rows > 1) {
    if (rows < Rows) {
      add_tile<Rows - 1, Largest>(rows, terms, features, weights, sums);
      return;
    }
  }
  for (Index first = 0; first < replicates; first += tile_vectors * double_lanes) {
    Doubles tile[Rows][tile_vectors];
    for (Index k = 0; k < Rows; ++k) {
      for (Index v = 0; v < tile_vectors; ++v) tile[k][v] = Doubles(0.0);
    }
    for (Index f = 0; f < features; ++f) {
      for (Index k = 0; k < Rows; ++k) {
        const Doubles term(terms[k * most_features + f]);
        for (Index v = 0; v < tile_vectors; ++v) {
          const Doubles weight = Doubles::load_unaligned(weights + f * replicates + first + v * double_lanes);
          tile[k][v] = Largest ? xsimd::max(term * weight, tile[k][v]) : xsimd::fma(term, weight, tile[k][v]);
        }
      }
    }
    for (Index k = 0; k < Rows; ++k) {
      for (Index v = 0; v < tile_vectors; ++v) {
        double* sum = sums + k * replicates + first + v * double_lanes;
        const Doubles before = Doubles::load_unaligned(sum);
        (Largest ? xsimd::max(before, tile[k][v]) : before + tile[k][v]).store_unaligned(sum);
      }
    }
  }
}

template <class M>
void add(const PointSet& points, const double* row, const double* others, Index count, Index features,
         const double* weights, double* sums) {
  constexpr Index step = std::lcm(tile_rows, M::sums) / M::sums;  // pairs, whose sums fill whole tiles
  alignas(64) double terms[step * M::sums * most_features];
  for (Index first = 0; first < count; first += step) {
    const Index pairs = count - first < step ? count - first : step;
    for (Index k = 0; k < pairs; ++k) {
      write_terms<M>(points, row, others + (first + k) * points.stride, features, terms + k * M::sums * most_features);
    }
    for (Index done = 0; done < pairs * M::sums; done += tile_rows) {
      add_tile<tile_rows, M::takes_largest>(pairs * M::sums - done, terms + done * most_features, features, weights,
                                            sums + (first * M::sums + done) * replicates);
    }
  }
}

template <class M>
void finish(const PointSet& points, Index count, const double* sums, const double* moments, double* distances) {
  for (Index k = 0; k < count; ++k) {
    for (Index r = 0; r < replicates; r += double_lanes) {
      const auto kept = [&](int s) { return load(sums + (k * M::sums + s) * replicates + r); };
      const auto moment = [&](Index side, Index power) {
        return load(moments + (2 * side * (k + 1) + power - 1) * replicates + r);
      };
      M::distance(points, kept, moment).store_unaligned(distances + k * replicates + r);
    }
  }
}

template <class T>
ResamplingKernel kernel(bool has_gaps) {
  using Complete = Resampled<T, false>;
  using WithGaps = Resampled<T, true>;
  if (has_gaps) return {WithGaps::sums, add<WithGaps>, finish<WithGaps>};
  return {Complete::sums, add<Complete>, finish<Complete>};
}

ResamplingKernel choose(Formula formula, bool has_gaps) {
  switch (formula) {
    case Formula::euclidean:
      return kernel<Euclidean>(has_gaps);
    case Formula::sqeuclidean:
      return kernel<SquaredEuclidean>(has_gaps);
    case Formula::cityblock:
      return kernel<Cityblock>(has_gaps);
    case Formula::chebyshev:
      return kernel<Chebyshev>(has_gaps);
    case Formula::canberra:
      return kernel<Canberra>(has_gaps);
    case Formula::canberra_r:
      return kernel<CanberraR>(has_gaps);
    case Formula::braycurtis:
      return kernel<BrayCurtis>(has_gaps);
    case Formula::hamming:
      return kernel<Hamming>(has_gaps);
    case Formula::flags:
      return kernel<Flags>(has_gaps);
    case Formula::partial_cosine:
      return kernel<PartialCosine>(has_gaps);
    case Formula::partial_pearson:
      return kernel<Pearson>(has_gaps);
    default:
      return {};
  }
}

constexpr ResamplingKernels table{choose};

}  // namespace

template <>
const ResamplingKernels& kernel_table<ResamplingKernels, compiled_set>() {
  return table;
}

}  // namespace fasthclust
