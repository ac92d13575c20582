#include "distance/features.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "support/hash_table.hpp"

namespace fasthclust {
namespace {

// With -0 read as 0, its bit pattern is free to mark a vacant cell.
constexpr auto no_value = std::bit_cast<std::uint64_t>(-0.0);

bool is_vacant(std::uint64_t bits) { return bits == no_value; }

}  // namespace

bool has_few_values(const Observations& table) {
  const Index step = std::max(table.size / 256, Index{1});
  const Index width = std::min(table.features, Index{64});
  const Index sampled = ceil_div(table.size, step) * width;
  HashTable<std::uint64_t, is_vacant> seen(2 * sampled, no_value);
  Index distinct = 0;
  for (Index i = 0; i < table.size; i += step) {
    for (Index k = 0; k < width; ++k) {
      const double value = table.row(i)[k];
      const auto key = std::bit_cast<std::uint64_t>(std::isnan(value) ? infinity : value + 0.0);
      std::uint64_t& cell = seen.find(key, [=](std::uint64_t other) { return other == key; });
      distinct += Index{is_vacant(cell)};
      cell = key;
    }
  }
  return 4 * distinct <= 3 * sampled;
}

std::vector<Index> bring_near_one(const Observations& table, double* out) {
  const Index features = table.features;
  std::vector<double> low(features, infinity);
  std::vector<double> high(features, -infinity);
  for (Index i = 0; i < table.size; ++i) {
    for (Index k = 0; k < features; ++k) {
      low[k] = std::min(low[k], table.row(i)[k]);  // With NaN second, these keep the first.
      high[k] = std::max(high[k], table.row(i)[k]);
    }
  }
  std::vector<Index> constant;
  // A subnormal feature needs a power of two beyond float64, which therefore comes as two factors.
  std::vector<double> factors(2 * features);
  for (Index k = 0; k < features; ++k) {
    if (low[k] >= high[k]) constant.push_back(k);
    int exponent = 0;
    std::frexp(std::max({-low[k], high[k], 0.0}), &exponent);
    const int first = std::min(-exponent, 1000);
    factors[k] = std::ldexp(1.0, first);
    factors[features + k] = std::ldexp(1.0, -exponent - first);
  }
  for (Index i = 0; i < table.size; ++i) {
    for (Index k = 0; k < features; ++k) out[i * features + k] = table.row(i)[k] * factors[k] * factors[features + k];
  }
  return constant;
}

void free_of_units(const Observations& matrix, double* out, double* units) {
  const Index size = matrix.size;
  for (Index k = 0; k < size; ++k) units[k] = matrix.row(k)[k] == 0 ? 1 : std::sqrt(std::abs(matrix.row(k)[k]));
  for (Index j = 0; j < size; ++j) {
    for (Index k = 0; k < size; ++k) *out++ = (matrix.row(j)[k] + matrix.row(k)[j]) / 2 / (units[j] * units[k]);
  }
}

void whiten(const Observations& table, const double* units, const double* eigenvalues, const double* eigenvectors,
            double* out, Team& team) {
  const Index features = table.features;
  std::vector<double> axes(features * features);
  for (Index j = 0; j < features; ++j) {
    for (Index k = 0; k < features; ++k) {
      axes[j * features + k] = units[j] * eigenvectors[j * features + k] * std::sqrt(std::max(eigenvalues[k], 0.0));
    }
  }
  for_each_row(table, team, [&](Index i) {
    double* point = out + i * features;
    std::fill_n(point, features, 0.0);
    for (Index j = 0; j < features; ++j) {
      const double offset = table.row(i)[j] - table.row(0)[j];
      for (Index k = 0; k < features; ++k) point[k] += offset * axes[j * features + k];
    }
  });
}

}  // namespace fasthclust
