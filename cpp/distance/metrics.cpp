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
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

constexpr std::pair<std::string_view, Formula> direct_formulas[] = {
    {"euclidean", Formula::euclidean},   {"sqeuclidean", Formula::sqeuclidean}, {"cityblock", Formula::cityblock},
    {"chebyshev", Formula::chebyshev},   {"canberra", Formula::canberra},       {"canberra_r", Formula::canberra_r},
    {"braycurtis", Formula::braycurtis}, {"hamming", Formula::hamming},         {"gower", Formula::gower},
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

// Whether plain multiplication gives every power of a difference exactly.
bool has_whole_powers(const Observations& table, double power) {
  if (power != std::floor(power) || power > 52) return false;
  const double most = std::floor(std::exp2(52 / power) / 2);
  return std::all_of(table.values, table.row(table.size), [&](double x) {
    return std::isnan(x) || (std::abs(x) <= most && x == static_cast<double>(static_cast<std::int64_t>(x)));
  });
}

// Lets the kernel remember the powers that some pairs need.
void learn_powers(PointMetric::Parts& parts) {
  parts.known_powers = std::make_unique<KnownPowers[]>(2);
  const std::span both(parts.known_powers.get(), 2);
  parts.points.known_terms = &both.front();
  parts.points.known_roots = &both.back();
  const auto pair = kernels<DistanceKernels>().choose(parts.formula, parts.points.weights != nullptr).pair;
  const Index pairs = std::min(pair_count(parts.size) / 64 + 2, ceil_div(Index{1} << 17, parts.points.features));
  for (KnownPowers& known : both) known.is_learning = true;
  for (Index p = 0; p < pairs; ++p) {
    pair(parts.points, static_cast<Id>(p * 7919 % parts.size),
         static_cast<Id>((p * 104729 + p / parts.size + 1) % parts.size));
  }
  for (KnownPowers& known : both) known.is_learning = false;
}

PointMetric::Parts minkowski(const Observations& table, const MetricOptions& options) {
  const Formula formula = !options.has_ties                        ? Formula::minkowski
                          : has_whole_powers(table, options.power) ? Formula::minkowski_whole
                                                                   : Formula::minkowski_libm;
  PointMetric::Parts parts = direct(formula, table, options);
  parts.points.power = options.power;
  if (options.has_ties) learn_powers(parts);
  parts.careful = [table, points = parts.points](Id i, Id j) {
    return careful_minkowski(table, points.power, points.total_weight, i, j);
  };
  return parts;
}

PointMetric::Parts with_spread(Formula formula, const Observations& table, const MetricOptions& options) {
  PointMetric::Parts parts = direct(formula, table, options);
  parts.points.spread = options.spread;
  return parts;
}

PointMetric::Parts haversine(const Observations& table, Team& team) {
  if (table.features != 2) throw std::invalid_argument("haversine needs two columns: latitude and longitude.");
  return parts_from_rows(Formula::haversine, table, 3, team, [&](Index i, double* out) {
    std::copy_n(table.row(i), 2, out);
    out[2] = std::cos(out[0]);
  });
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

PointMetric::Parts weighted_flags(FlagFormula flag_formula, const Observations& table, Team& team) {
  const Formula formula = flag_formula == FlagFormula::yule ? Formula::yule_flags : Formula::flags;
  return parts_from_rows(formula, table, table.features, team, [&](Index i, double* out) {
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
  PointMetric::Parts parts =
      table.weights != nullptr ? weighted_flags(formula, table, team) : packed_flags(table, team);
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
  if (name == "seuclidean") return with_spread(Formula::seuclidean, table, options);
  if (name == "mahalanobis") return with_spread(Formula::mahalanobis, table, options);
  if (name == "haversine") return haversine(table, team);
  if (name == "jensenshannon") return jensen_shannon(table, options, team);
  if (name == "cosine" || name == "correlation") return angle(table, name == "correlation", team);
  if (name == "spearman") return spearman(table, team);
  if (name == "bicor") return biweight(table, team);
  throw std::invalid_argument("There is no metric named " + std::string(name) + ".");
}

}  // namespace

std::unique_ptr<Dissimilarities> make_metric(std::string_view name, const Observations& table,
                                             const MetricOptions& options, Team& team) {
  const bool reads_narrow = name == "euclidean" || name == "sqeuclidean" || name == "cosine" || name == "correlation";
  if (table.values == nullptr && (!reads_narrow || table.weights != nullptr)) {
    throw std::invalid_argument("This metric needs a table of float64.");
  }
  if (name == "spearman" && table.has_missing) return partial_spearman(table, team);
  return std::make_unique<PointMetric>(point_parts(name, table, options, team));
}

}  // namespace fasthclust
