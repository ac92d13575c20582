#include "validation/resampled_distances.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

constexpr Index replicates = ResampledDistances::replicates;
constexpr Index feature_step = ResamplingKernel::most_features;

constexpr std::pair<std::string_view, Formula> summed_formulas[] = {
    {"euclidean", Formula::euclidean},   {"sqeuclidean", Formula::sqeuclidean},
    {"cityblock", Formula::cityblock},   {"chebyshev", Formula::chebyshev},
    {"canberra", Formula::canberra_r},   {"braycurtis", Formula::braycurtis},
    {"hamming", Formula::hamming},       {"jaccard", Formula::flags},
    {"cosine", Formula::partial_cosine}, {"correlation", Formula::partial_pearson},
};

Formula formula_for(std::string_view metric, std::span<const double> values) {
  // R's differs only where two zeros meet, and takes a second sum.
  if (metric == "canberra" && std::ranges::count(values, 0.0) < 2) return Formula::canberra;
  for (const auto& [name, formula] : summed_formulas) {
    if (name == metric) return formula;
  }
  throw std::invalid_argument("The metric " + std::string(metric) + " is not built from sums.");
}

}  // namespace

ResampledTable::ResampledTable(const double* data, Index rows, Index features, std::string_view metric)
    : rows(rows),
      features(features),
      formula(formula_for(metric, {data, data + rows * features})),
      values(data, data + rows * features) {
  const bool has_gaps = std::ranges::any_of(values, [](double value) { return std::isnan(value); });
  kernel = kernels<ResamplingKernels>().choose(formula, has_gaps);
  if (has_gaps || (formula != Formula::partial_cosine && formula != Formula::partial_pearson)) return;
  powers.reserve(2 * values.size());
  for (const double* row = data; row != data + rows * features; row += features) {
    powers.insert(powers.end(), row, row + features);
    std::transform(row, row + features, std::back_inserter(powers), [](double value) { return value * value; });
  }
}

double ResampledTable::workspace_bytes() const {
  return 8.0 * replicates * static_cast<double>(features + 2 * rows + kernel.sums * pair_count(rows));
}

ResampledDistances::ResampledDistances(const ResampledTable& table)
    : table_(table),
      weights_(table.features * replicates),
      moments_(2 * table.rows * replicates),
      sums_(pair_count(table.rows) * table.kernel.sums * replicates) {}

void ResampledDistances::resample(const Id* draws, Index count, Index size, const Team& team) {
  const Index n = table_.rows;
  const Index p = table_.features;
  const ResamplingKernel& kernel = table_.kernel;
  const PointSet points{.stride = p, .total_weight = static_cast<double>(size), .flag_formula = FlagFormula::jaccard};
  const auto first_pair = [&](Index i) { return (condensed_row(n, i) + i + 1) * replicates; };
  const std::vector<double> ones(feature_step, 1.0);

  count_draws(draws, count, size);
  std::ranges::fill(moments_, 0.0);
  std::ranges::fill(sums_, 0.0);
  for (Index f = 0; f < p; f += feature_step) {
    const Index features = std::min(feature_step, p - f);
    const double* weights = &weights_[f * replicates];
    if (!table_.powers.empty()) {
      kernel.add(points, ones.data(), &table_.powers[f], 2 * n, features, weights, moments_.data());
    }
    for (Index i = 0; i + 1 < n; ++i) {
      team.checkpoint();
      const double* row = &table_.values[i * p + f];
      kernel.add(points, row, row + p, n - i - 1, features, weights, &sums_[first_pair(i) * kernel.sums]);
    }
  }
  for (Index i = 0; i + 1 < n; ++i) {
    kernel.finish(points, n - i - 1, &sums_[first_pair(i) * kernel.sums], &moments_[2 * i * replicates],
                  &sums_[first_pair(i)]);
  }
}

bool ResampledDistances::read(Index replicate, double* distances) {
  double total = 0;
  for (Index pair = 0; pair < pair_count(table_.rows); ++pair) {
    total += distances[pair] = sums_[pair * replicates + replicate];
  }
  return std::isfinite(total);
}

void ResampledDistances::count_draws(const Id* draws, Index count, Index size) {
  std::ranges::fill(weights_, 0.0);
  std::vector<Id> times(table_.features);
  for (Index r = 0; r < count; ++r) {
    std::ranges::fill(times, 0);
    for (Index k = 0; k < size; ++k) ++times[draws[r * size + k]];
    if (table_.formula == Formula::chebyshev) std::ranges::replace_if(times, [](Id t) { return t > 1; }, 1);
    for (Index f = 0; f < table_.features; ++f) weights_[f * replicates + r] = times[f];
  }
}

}  // namespace fasthclust
