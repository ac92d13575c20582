#include "validation/resampled_distances.hpp"

#include <algorithm>
#include <cmath>

#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

constexpr Index replicates = ResampledDistances::replicates;
constexpr Index feature_step = ResamplingKernels::most_features;

// What is summed for each pair (x, y), over the features that both have. Divisors come after the other layers.
enum Layer : std::uint8_t { terms, common, x_squares, y_squares, x_values, y_values };

Index layer_count(const ResampledTable& table) {
  if (!table.has_missing || !table.is_angular()) return 1 + Index{table.has_missing} + Index{table.has_divisors};
  return (table.metric == SummedMetric::cosine ? y_squares : y_values) + 1;
}

ResamplingKernels::Term main_term(SummedMetric metric) {
  using Term = ResamplingKernels::Term;
  switch (metric) {
    case SummedMetric::cosine:
    case SummedMetric::correlation:
      return Term::product;
    case SummedMetric::euclidean:
    case SummedMetric::sqeuclidean:
      return Term::squared_difference;
    case SummedMetric::chebyshev:
      return Term::largest_difference;
    case SummedMetric::canberra:
      return Term::relative_difference;
    case SummedMetric::hamming:
      return Term::unequal;
    default:
      return Term::absolute_difference;
  }
}

// The root of a sum of squares about the mean. It is NaN if the values were constant, to within rounding.
double spread(double squares, double sum, double count) {
  const double centred = squares - sum * sum / count;
  return centred > 1e-11 * squares ? std::sqrt(centred) : std::numeric_limits<double>::quiet_NaN();
}

// Keeps a NaN.
double angular_distance(double cosine) { return cosine > 1 ? 0 : 1 - cosine; }

}  // namespace

ResampledTable::ResampledTable(const double* data, Index rows, Index features, SummedMetric metric)
    : rows(rows),
      features(features),
      metric(metric),
      has_missing(std::any_of(data, data + rows * features, [](double value) { return std::isnan(value); })),
      has_divisors(metric == SummedMetric::braycurtis || metric == SummedMetric::jaccard ||
                   (metric == SummedMetric::canberra && std::count(data, data + rows * features, 0.0) > 1)),
      values(data, data + rows * features),
      squares(is_angular() ? values.size() : 0),
      present(has_missing ? rows * features : features, 1.0) {
  for (Index k = 0; has_missing && k < std::ssize(values); ++k) {
    if (!std::isnan(values[k])) continue;
    present[k] = 0;
    if (is_angular()) values[k] = 0;
  }
  for (Index k = 0; k < std::ssize(squares); ++k) squares[k] = values[k] * values[k];
}

double ResampledTable::workspace_bytes() const {
  return 8.0 * replicates * static_cast<double>(features + layer_count(*this) * pair_count(rows));
}

ResampledDistances::ResampledDistances(const ResampledTable& table)
    : table_(table),
      layer_size_(pair_count(table.rows) * replicates),
      weights_(table.features * replicates),
      sums_(layer_count(table) * layer_size_) {}

void ResampledDistances::resample(const Id* draws, Index count, Index size, const Team& team) {
  size_ = static_cast<double>(size);
  std::ranges::fill(weights_, 0.0);
  std::vector<Id> times(table_.features);
  for (Index r = 0; r < count; ++r) {
    std::ranges::fill(times, 0);
    for (Index k = 0; k < size; ++k) ++times[draws[r * size + k]];
    if (table_.metric == SummedMetric::chebyshev) std::ranges::replace_if(times, [](Id t) { return t > 1; }, 1);
    for (Index f = 0; f < table_.features; ++f) weights_[f * replicates + r] = times[f];
  }
  sum_pairs(main_term(table_.metric), table_.values, table_.values, terms, team);
  const Index products_end = layer_count(table_) - Index{table_.has_divisors};
  if (table_.has_divisors) {
    const Term divisor = table_.metric == SummedMetric::braycurtis ? Term::absolute_sum : Term::either_nonzero;
    sum_pairs(divisor, table_.values, table_.values, products_end, team);
  }
  const std::vector<double>* factors[][2] = {{&table_.present, &table_.present},
                                             {&table_.squares, &table_.present},
                                             {&table_.present, &table_.squares},
                                             {&table_.values, &table_.present},
                                             {&table_.present, &table_.values}};
  for (Index number = common; number < products_end; ++number) {
    sum_pairs(Term::product, *factors[number - common][0], *factors[number - common][1], number, team);
  }
  if (!table_.is_angular()) {
    finish_differences();
  } else if (table_.has_missing) {
    finish_incomplete_angles();
  } else {
    finish_complete_angles();
  }
}

bool ResampledDistances::read(Index replicate, double* distances) {
  double total = 0;
  for (Index pair = 0; pair < pair_count(table_.rows); ++pair) {
    total += distances[pair] = sums_[pair * replicates + replicate];
  }
  return std::isfinite(total);
}

void ResampledDistances::sum_pairs(Term term, const std::vector<double>& first, const std::vector<double>& second,
                                   Index number, const Team& team) {
  const Index n = table_.rows;
  const Index p = table_.features;
  const auto add_terms = kernels<ResamplingKernels>().add_terms;
  std::fill_n(layer(number), layer_size_, 0.0);
  for (Index f = 0; f < p; f += feature_step) {
    for (Index i = 0; i + 1 < n; ++i) {
      team.checkpoint();
      add_terms(term, &first[i * p + f], &second[(i + 1) * p + f], p, n - i - 1, std::min(feature_step, p - f),
                &weights_[f * replicates], layer(number) + (condensed_row(n, i) + i + 1) * replicates);
    }
  }
}

void ResampledDistances::sum_rows(const std::vector<double>& values, double* sums) {
  const Index p = table_.features;
  for (Index f = 0; f < p; f += feature_step) {
    kernels<ResamplingKernels>().add_terms(Term::product, &table_.present[f], &values[f], p, table_.rows,
                                           std::min(feature_step, p - f), &weights_[f * replicates], sums);
  }
}

void ResampledDistances::finish_differences() {
  double* distances = layer(terms);
  const double* divisors = layer(layer_count(table_) - 1);  // or else the common features, if some are missing
  const auto set_each = [&](const auto& distance) {
    for (Index k = 0; k < layer_size_; ++k) distances[k] = distance(distances[k], divisors[k]);
  };
  switch (table_.metric) {
    case SummedMetric::chebyshev:
      break;
    case SummedMetric::hamming:
      set_each([&](double sum, double count) { return sum / (table_.has_missing ? count : size_); });
      break;
    case SummedMetric::braycurtis:
      set_each([](double sum, double divisor) { return sum / divisor; });
      break;
    case SummedMetric::jaccard:
      set_each([](double sum, double divisor) { return sum / std::max(divisor, 1.0); });
      break;
    default:
      if (layer_count(table_) > 1) set_each([&](double sum, double count) { return sum / (count / size_); });
  }
  if (table_.metric == SummedMetric::euclidean) set_each([](double sum, double) { return std::sqrt(sum); });
  for (Index k = 0; table_.has_missing && k < layer_size_; ++k) {
    if (layer(common)[k] == 0) distances[k] = std::numeric_limits<double>::quiet_NaN();
  }
}

void ResampledDistances::finish_complete_angles() {
  const Index n = table_.rows;
  std::vector<double> sums(n * replicates);
  std::vector<double> scales(n * replicates);
  if (table_.metric == SummedMetric::correlation) sum_rows(table_.values, sums.data());
  sum_rows(table_.squares, scales.data());
  for (Index k = 0; k < n * replicates; ++k) {
    scales[k] = 1 / spread(scales[k], sums[k], size_);
    sums[k] /= std::sqrt(size_);
  }
  double* products = layer(terms);
  for (Index i = 0; i < n * replicates; i += replicates) {
    for (Index j = i + replicates; j < n * replicates; j += replicates, products += replicates) {
      for (Index r = 0; r < replicates; ++r) {
        products[r] = angular_distance((products[r] - sums[i + r] * sums[j + r]) * (scales[i + r] * scales[j + r]));
      }
    }
  }
}

void ResampledDistances::finish_incomplete_angles() {
  const bool centred = table_.metric == SummedMetric::correlation;
  for (Index k = 0; k < layer_size_; ++k) {
    const double count = layer(common)[k];
    const double x = centred ? layer(x_values)[k] : 0;
    const double y = centred ? layer(y_values)[k] : 0;
    const double spreads = spread(layer(x_squares)[k], x, count) * spread(layer(y_squares)[k], y, count);
    layer(terms)[k] = angular_distance((layer(terms)[k] - x * y / count) / spreads);
  }
}

}  // namespace fasthclust
