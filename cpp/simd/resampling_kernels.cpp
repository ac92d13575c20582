#include "simd/resampling_kernels.hpp"

#include "simd/vector.hpp"

namespace fasthclust {
namespace {

using Term = ResamplingKernels::Term;
constexpr Index replicates = ResamplingKernels::replicates;
constexpr Index most_features = ResamplingKernels::most_features;

// The register tile.
constexpr Index tile_pairs = 6;
constexpr Index tile_vectors = double_lanes == 8 ? 4 : 2;

Doubles term_of(Term term, Doubles a, Doubles b) {
  if (term == Term::product) return a * b;
  const Doubles difference = xsimd::select(xsimd::isnan(a - b), Doubles(0.0), a - b);
  return term == Term::squared_difference ? difference * difference : xsimd::abs(difference);
}

void write_terms(Term term, const double* a, const double* b, Index features, double* terms) {
  Index f = 0;
  for (; f + double_lanes <= features; f += double_lanes) {
    term_of(term, Doubles::load_unaligned(a + f), Doubles::load_unaligned(b + f)).store_unaligned(terms + f);
  }
  for (; f < features; ++f) terms[f] = term_of(term, Doubles(a[f]), Doubles(b[f])).first();
}

template <Index Pairs>
void add_tile(Index pairs, const double* terms, Index features, const double* weights, double* sums) {
  if constexpr (Pairs > 1) {
    if (pairs < Pairs) {
      add_tile<Pairs - 1>(pairs, terms, features, weights, sums);
      return;
    }
  }
  for (Index first = 0; first < replicates; first += tile_vectors * double_lanes) {
    Doubles tile[Pairs][tile_vectors];
    for (Index k = 0; k < Pairs; ++k) {
      for (Index v = 0; v < tile_vectors; ++v) tile[k][v] = Doubles(0.0);
    }
    for (Index f = 0; f < features; ++f) {
      for (Index k = 0; k < Pairs; ++k) {
        const Doubles term(terms[k * most_features + f]);
        for (Index v = 0; v < tile_vectors; ++v) {
          const Doubles weight = Doubles::load_unaligned(weights + f * replicates + first + v * double_lanes);
          tile[k][v] = xsimd::fma(term, weight, tile[k][v]);
        }
      }
    }
    for (Index k = 0; k < Pairs; ++k) {
      for (Index v = 0; v < tile_vectors; ++v) {
        double* sum = sums + k * replicates + first + v * double_lanes;
        (Doubles::load_unaligned(sum) + tile[k][v]).store_unaligned(sum);
      }
    }
  }
}

void add_terms(Term term, const double* row, const double* others, Index stride, Index count, Index features,
               const double* weights, double* sums) {
  alignas(64) double terms[tile_pairs * most_features];
  for (Index first = 0; first < count; first += tile_pairs) {
    const Index pairs = count - first < tile_pairs ? count - first : tile_pairs;
    for (Index k = 0; k < pairs; ++k) {
      write_terms(term, row, others + (first + k) * stride, features, terms + k * most_features);
    }
    add_tile<tile_pairs>(pairs, terms, features, weights, sums + first * replicates);
  }
}

constexpr ResamplingKernels table{add_terms};

}  // namespace

template <>
const ResamplingKernels& kernel_table<ResamplingKernels, compiled_set>() {
  return table;
}

}  // namespace fasthclust
