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

void write_terms(Term term, const double* a, const double* b, Index features, double* terms) {
  const auto write = [=](const auto& term_of) {
    Index f = 0;
    for (; f + double_lanes <= features; f += double_lanes) {
      term_of(Doubles::load_unaligned(a + f), Doubles::load_unaligned(b + f)).store_unaligned(terms + f);
    }
    for (; f < features; ++f) terms[f] = term_of(Doubles(a[f]), Doubles(b[f])).first();
  };
  const auto or_zero = [](Doubles x) { return xsimd::select(xsimd::isnan(x), Doubles(0.0), x); };
  const auto is_positive = [](Doubles x) { return xsimd::select(x > 0.0, Doubles(1.0), Doubles(0.0)); };
  using xsimd::abs;
  switch (term) {
    case Term::product:
      return write([](Doubles x, Doubles y) { return x * y; });
    case Term::squared_difference:
      return write([=](Doubles x, Doubles y) { return or_zero((x - y) * (x - y)); });
    case Term::absolute_difference:
    case Term::largest_difference:
      return write([=](Doubles x, Doubles y) { return or_zero(abs(x - y)); });
    case Term::relative_difference:
      return write([=](Doubles x, Doubles y) { return or_zero(abs(x - y) / (abs(x) + abs(y))); });
    case Term::absolute_sum:
      return write([=](Doubles x, Doubles y) { return or_zero(abs(x + y)); });
    case Term::unequal:
      return write([=](Doubles x, Doubles y) { return is_positive(abs(x - y)); });
    case Term::either_nonzero:
      return write([=](Doubles x, Doubles y) { return is_positive(abs(x) + abs(y)); });
  }
}

template <Index Pairs, bool Largest>
void add_tile(Index pairs, const double* terms, Index features, const double* weights, double* sums) {
  if constexpr (Pairs > 1) {
    if (pairs < Pairs) {
      add_tile<Pairs - 1, Largest>(pairs, terms, features, weights, sums);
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
          tile[k][v] = Largest ? xsimd::max(term * weight, tile[k][v]) : xsimd::fma(term, weight, tile[k][v]);
        }
      }
    }
    for (Index k = 0; k < Pairs; ++k) {
      for (Index v = 0; v < tile_vectors; ++v) {
        double* sum = sums + k * replicates + first + v * double_lanes;
        const Doubles before = Doubles::load_unaligned(sum);
        (Largest ? xsimd::max(before, tile[k][v]) : before + tile[k][v]).store_unaligned(sum);
      }
    }
  }
}

void add_terms(Term term, const double* row, const double* others, Index stride, Index count, Index features,
               const double* weights, double* sums) {
  const auto add = term == Term::largest_difference ? add_tile<tile_pairs, true> : add_tile<tile_pairs, false>;
  alignas(64) double terms[tile_pairs * most_features];
  for (Index first = 0; first < count; first += tile_pairs) {
    const Index pairs = count - first < tile_pairs ? count - first : tile_pairs;
    for (Index k = 0; k < pairs; ++k) {
      write_terms(term, row, others + (first + k) * stride, features, terms + k * most_features);
    }
    add(pairs, terms, features, weights, sums + first * replicates);
  }
}

constexpr ResamplingKernels table{add_terms};

}  // namespace

template <>
const ResamplingKernels& kernel_table<ResamplingKernels, compiled_set>() {
  return table;
}

}  // namespace fasthclust
