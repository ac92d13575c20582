#include "distance/metrics.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "distance/correlation.hpp"
#include "distance/point_metric.hpp"
#include "distance/table_points.hpp"

namespace fasthclust {
namespace {

constexpr std::pair<std::string_view, Formula> direct_formulas[] = {
    {"euclidean", Formula::euclidean},   {"sqeuclidean", Formula::sqeuclidean}, {"cityblock", Formula::cityblock},
    {"chebyshev", Formula::chebyshev},   {"canberra", Formula::canberra},       {"canberra_r", Formula::canberra_r},
    {"braycurtis", Formula::braycurtis}, {"hamming", Formula::hamming},
};

constexpr std::pair<std::string_view, FlagFormula> flag_formulas[] = {
    {"jaccard", FlagFormula::jaccard},
    {"dice", FlagFormula::dice},
    {"rogerstanimoto", FlagFormula::rogerstanimoto},
    {"russellrao", FlagFormula::russellrao},
    {"sokalsneath", FlagFormula::sokalsneath},
    {"yule", FlagFormula::yule},
};

PointMetric::Parts direct(Formula formula, const Observations& table, const MetricOptions& options) {
  PointMetric::Parts parts = parts_in_place(formula, table);
  parts.exponent = options.exponent;
  if (table.weights == nullptr && formula == Formula::euclidean) parts.form = Embedding::Form::root;
  if (table.weights == nullptr && formula == Formula::sqeuclidean) parts.form = Embedding::Form::square;
  return parts;
}

// Measured in units of the largest difference, no power can overflow, and none that matters can underflow.
double careful_minkowski(const Observations& table, double power, double total_weight, Id i, Id j) {
  const auto each_difference = [&](const auto& see) {
    for (Index k = 0; k < table.features; ++k) {
      const double difference = std::abs(table.row(i)[k] - table.row(j)[k]);
      if (!std::isnan(difference) && table.weight(k) > 0) see(difference, table.weight(k));
    }
  };
  double largest = 0;
  double weight = 0;
  each_difference([&](double difference, double w) {
    largest = std::max(largest, difference);
    weight += w;
  });
  if (largest == 0) return largest / weight;
  double sum = 0;
  each_difference([&](double difference, double w) { sum += w * std::pow(difference / largest, power); });
  return largest * std::pow(sum / (weight / total_weight), 1 / power);
}

PointMetric::Parts minkowski(const Observations& table, const MetricOptions& options) {
  PointMetric::Parts parts = direct(options.has_ties ? Formula::minkowski_libm : Formula::minkowski, table, options);
  parts.points.power = options.power;
  parts.careful = [table, points = parts.points](Id i, Id j) {
    return careful_minkowski(table, points.power, points.total_weight, i, j);
  };
  return parts;
}

PointMetric::Parts standardized_euclidean(const Observations& table, const MetricOptions& options) {
  PointMetric::Parts parts = direct(Formula::seuclidean, table, options);
  parts.points.variances = options.spread;
  return parts;
}

PointMetric::Parts jensen_shannon(const Observations& table, const MetricOptions& options, Team& team) {
  const Formula formula = options.has_ties ? Formula::jensenshannon_libm : Formula::jensenshannon;
  return parts_from_rows(formula, table, table.features, team, [&](Index i, double* out) {
    const std::span row(table.row(i), table.features);
    const bool negative = std::ranges::any_of(row, [](double x) { return x < 0; });
    const double sum = negative ? std::nan("") : std::accumulate(row.begin(), row.end(), 0.0);
    std::ranges::transform(row, out, [&](double x) { return x * (1 / sum); });
  });
}

PointMetric::Parts weighted_flags(const Observations& table, Team& team) {
  return parts_from_rows(Formula::flags, table, table.features, team, [&](Index i, double* out) {
    std::transform(table.row(i), table.row(i + 1), out, [](double x) { return std::isnan(x) ? x : x != 0; });
  });
}

PointMetric::Parts packed_flags(const Observations& table, Team& team) {
  const Index words = ceil_div(table.features, 64);
  auto parts = parts_from_rows(Formula::packed_flags, table, words + 1, team, [&](Index i, double* out) {
    Index set = 0;
    for (Index w = 0; w < words; ++w) {
      std::uint64_t word = 0;
      for (Index k = 64 * w; k < std::min(64 * w + 64, table.features); ++k) word = 2 * word + (table.row(i)[k] != 0);
      std::memcpy(out + w, &word, sizeof word);
      set += std::popcount(word);
    }
    out[words] = static_cast<double>(set);
  });
  parts.points.features = words;
  return parts;
}

PointMetric::Parts flags(FlagFormula formula, const Observations& table, Team& team) {
  PointMetric::Parts parts = table.weights != nullptr ? weighted_flags(table, team) : packed_flags(table, team);
  parts.points.flag_formula = formula;
  return parts;
}

bool holds_only_flags(const Observations& table) {
  return std::all_of(table.values, table.row(table.size), [](double x) { return x == static_cast<double>(x != 0); });
}

PointMetric::Parts point_parts(std::string_view name, const Observations& table, const MetricOptions& options,
                               Team& team) {
  if (name == "hamming" && table.weights == nullptr && holds_only_flags(table)) {
    return flags(FlagFormula::hamming, table, team);
  }
  for (const auto& [known, formula] : direct_formulas) {
    if (name == known) return direct(formula, table, options);
  }
  for (const auto& [known, formula] : flag_formulas) {
    if (name == known) return flags(formula, table, team);
  }
  if (name == "minkowski") return minkowski(table, options);
  if (name == "seuclidean") return standardized_euclidean(table, options);
  if (name == "jensenshannon") return jensen_shannon(table, options, team);
  if (name == "cosine" || name == "correlation") return angle(table, name == "correlation", team);
  if (name == "spearman") return spearman(table, team);
  throw std::invalid_argument("There is no metric named " + std::string(name) + ".");
}

// The quadratic form of the difference, under which equal differences stay exact ties. Its sums keep SciPy's order:
// the even and the odd features apart, and a last one without a partner at the end.
double mahalanobis(const Observations& table, const double* transposed, Id i, Id j) {
  const Index features = table.features;
  const Index paired = features - features % 2;
  thread_local std::vector<double> scratch;
  scratch.assign(3 * features, 0);
  double* difference = scratch.data();
  double* product = difference + features;
  double* odd_part = product + features;
  std::transform(table.row(i), table.row(i + 1), table.row(j), difference, std::minus{});
  const auto add_column = [&](Index k, double* part) {
    for (Index m = 0; m < features; ++m) part[m] += transposed[k * features + m] * difference[k];
  };
  for (Index k = 0; k < paired; ++k) add_column(k, k % 2 == 0 ? product : odd_part);
  std::transform(product, product + features, odd_part, product, std::plus{});
  if (paired < features) add_column(paired, product);

  double part[2] = {};
  for (Index k = 0; k < paired; ++k) part[k % 2] += product[k] * difference[k];
  const double last = paired < features ? product[paired] * difference[paired] : 0;
  return std::sqrt(std::max((part[0] + part[1]) + last, 0.0));
}

}  // namespace

std::unique_ptr<Dissimilarities> make_metric(std::string_view name, const Observations& table,
                                             const MetricOptions& options, Team& team) {
  if (name == "spearman" && table.has_missing) return partial_spearman(table, team);
  if (name == "mahalanobis") {
    const auto function = [table, matrix = options.spread](Id i, Id j) { return mahalanobis(table, matrix, i, j); };
    const double cost = 10 + 0.2 * static_cast<double>(table.features * table.features);
    return std::make_unique<FunctionMetric>(function, table.size, cost, options.exponent);
  }
  return std::make_unique<PointMetric>(point_parts(name, table, options, team));
}

}  // namespace fasthclust
