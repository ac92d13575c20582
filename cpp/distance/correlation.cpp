#include "distance/correlation.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

#include "distance/table_points.hpp"
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

// The sum of term(k), in four interleaved parts so that the additions overlap.
template <class Term>
double sum_over(Index count, const Term& term) {
  double part[4] = {};
  Index k = 0;
  for (; k + 4 <= count; k += 4) {
    for (Index p = 0; p < 4; ++p) part[p] += term(k + p);
  }
  for (; k < count; ++k) part[0] += term(k);
  return (part[0] + part[1]) + (part[2] + part[3]);
}

// A table up to this size stays in the cache, where unit rows are quicker to keep than to make again.
constexpr Index most_unit_values_kept = Index{1} << 18;

bool needs_rescaling(double largest) { return largest > 0x1p200 || (largest > 0 && largest < 0x1p-200); }

// Centres a row if asked, and scales it to unit weighted length. Gaps stay NaN, and features without weight
// become 0. A row with no direction becomes all NaN. Returns what was done to a row that needed no rescaling.
RowScale normalize(const Observations& table, bool centre, double* row) {
  const Index count = table.features;
  const auto counts = [&](Index k) { return table.weight(k) > 0 && !std::isnan(row[k]); };
  const auto weighted_sum = [&](const auto& term) {
    if (table.weights == nullptr) return sum_over(count, term);
    return sum_over(count, [&](Index k) { return counts(k) ? table.weights[k] * term(k) : 0; });
  };
  for (Index k = 0; table.weights != nullptr && k < count; ++k) row[k] *= table.weights[k] > 0 ? 1 : 0;

  const double largest = kernels<DistanceKernels>().magnitudes(row, count).greatest;
  if (needs_rescaling(largest)) {
    const int exponent = std::ilogb(largest);
    for (Index k = 0; k < count; ++k) row[k] = std::ldexp(row[k], -exponent);
  }
  RowScale scale;
  if (centre) {
    // Measuring from one of the values makes a constant row exactly 0, and keeps the digits of an offset one.
    Index first = 0;
    while (first < count - 1 && !counts(first)) ++first;
    const double origin = row[first];
    const double weight =
        table.weights != nullptr ? weighted_sum([](Index) { return 1.0; }) : static_cast<double>(count);
    const double mean = weighted_sum([&](Index k) { return row[k] - origin; }) / weight;
    for (Index k = 0; k < count; ++k) row[k] = (row[k] - origin) - mean;
    scale = {origin, mean};
  }
  const double length = std::sqrt(weighted_sum([&](Index k) { return row[k] * row[k]; }));
  const double factor = length > 0 ? 1 / length : missing;
  for (Index k = 0; k < count; ++k) row[k] *= factor;
  return {scale.origin, scale.mean, factor};
}

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle : *middle / 2 + *std::max_element(values.begin(), middle) / 2;
}

// Makes the unit vector whose products are biweight midcorrelations (Langfelder and Horvath 2012, J. Stat. Softw.
// 46(11)). As in WGCNA, a row whose median absolute deviation is 0 is standardised as for Pearson's correlation.
void normalize_robustly(const Observations& table, double* values) {
  const std::span row(values, table.features);
  thread_local std::vector<double> present;
  present.clear();
  std::ranges::copy_if(row, std::back_inserter(present), [](double x) { return !std::isnan(x); });
  if (present.empty()) return;
  const double centre = median(present);
  for (double& x : present) x = std::abs(x / 2 - centre / 2);  // Halves cannot overflow.
  const double deviation = median(present);
  for (Index k = 0; deviation > 0 && k < table.features; ++k) {
    const double u = std::clamp((row[k] / 2 - centre / 2) / deviation / 9, -1.0, 1.0);
    row[k] = u * (1 - u * u) * (1 - u * u);
  }
  normalize(table, deviation == 0, values);
}

// Writes (values below) - (values above) for each value, which is twice its centred average rank. Gaps stay NaN.
void rank(const double* row, Index count, double* out) {
  thread_local std::vector<std::pair<double, Index>> scratch;
  auto& sorted = scratch;
  sorted.clear();
  for (Index k = 0; k < count; ++k) {
    out[k] = missing;
    if (!std::isnan(row[k])) sorted.emplace_back(row[k], k);
  }
  std::ranges::sort(sorted, {}, &std::pair<double, Index>::first);
  const Index present = std::ssize(sorted);
  for (Index begin = 0, end = 0; begin < present; begin = end) {
    while (end < present && sorted[end].first == sorted[begin].first) ++end;
    for (Index s = begin; s < end; ++s) out[sorted[s].second] = static_cast<double>(begin - (present - end));
  }
}

// Normalises the pair's common features on their own.
template <class Normalize>
double careful_angle(const Observations& table, Id i, Id j, const Normalize& make_unit) {
  thread_local std::vector<double> scratch;
  scratch.resize(2 * table.features);
  double* a = scratch.data();
  double* b = a + table.features;
  for (Index k = 0; k < table.features; ++k) {
    const bool common = !std::isnan(table.row(i)[k]) && !std::isnan(table.row(j)[k]);
    a[k] = common ? table.row(i)[k] : missing;
    b[k] = common ? table.row(j)[k] : missing;
  }
  make_unit(a);
  make_unit(b);
  bool defined = false;
  const double square = sum_over(table.features, [&](Index k) {
    const double difference = a[k] - b[k];
    if (std::isnan(difference)) return 0.0;
    defined = true;
    return table.weight(k) * difference * difference;
  });
  return defined ? std::min(square / 2, 2.0) : missing;
}

PointMetric::Parts partial_angle(const Observations& table, bool centre, Team& team) {
  const Formula formula = centre ? Formula::partial_pearson : Formula::partial_cosine;
  auto parts = parts_from_rows(formula, table, table.features, team, [&](Index i, double* out) {
    std::copy_n(table.row(i), table.features, out);
    normalize(table, centre, out);
  });
  parts.careful = [table, centre](Id i, Id j) {
    return careful_angle(table, i, j, [&](double* row) { normalize(table, centre, row); });
  };
  return parts;
}

class RankedTable {
 public:
  RankedTable(const Observations& table, Team& team)
      : features_(table.features), stride_(round_up(table.features, 8)), gaps_(table.size) {
    require_memory(12.0 * static_cast<double>(table.size * stride_));
    ranks_ = Buffer<double>(table.size * stride_);
    for_each_row(table, team, [&](Index i) {
      double* ranks = ranks_.data() + i * stride_;
      rank(table.row(i), features_, ranks);
      std::fill(ranks + features_, ranks + stride_, missing);
      for (Id k = 0; k < features_; ++k) {
        if (std::isnan(ranks[k])) gaps_[i].push_back(k);
      }
    });
  }

  double distance(Id i, Id j) const {
    Few dropped[2];
    return spearman_(without_gaps_of(i, j, dropped[0], 0), without_gaps_of(j, i, dropped[1], 1), stride_);
  }

 private:
  // The kernel pays for each dropped value, so with more than these it is quicker to rank by counting.
  using Few = std::array<double, 24>;

  RankedRow without_gaps_of(Id i, Id other, Few& dropped, int side) const {
    const double* ranks = ranks_.data() + i * stride_;
    if (gaps_[other].size() > dropped.size()) return {recount(ranks, gaps_[other], side), nullptr, 0};
    Index count = 0;
    for (const Id k : gaps_[other]) {
      dropped[count] = ranks[k];
      count += std::isnan(ranks[k]) ? 0 : 1;
    }
    return {ranks, dropped.data(), count};
  }

  // The result lasts until this thread's next call for the same side.
  const double* recount(const double* ranks, const std::vector<Id>& gaps, int side) const {
    thread_local std::vector<double> results[2];
    thread_local std::vector<Id> scratch;
    // Ranks lie strictly between -features and features. Entry features + r counts the dropped ranks up to r.
    scratch.assign(2 * features_, 0);
    Id* up_to = scratch.data() + features_;
    for (const Id k : gaps) {
      if (!std::isnan(ranks[k])) ++up_to[static_cast<Index>(ranks[k])];
    }
    std::partial_sum(scratch.begin(), scratch.end(), scratch.begin());
    const Id total = scratch.back();
    results[side].resize(stride_);
    double* out = results[side].data();
    std::transform(ranks, ranks + stride_, out, [&](double rank) {
      const Index r = std::isnan(rank) ? 0 : static_cast<Index>(rank);
      return rank - (up_to[r - 1] - (total - up_to[r]));
    });
    return out;
  }

  Index features_;
  Index stride_;
  Buffer<double> ranks_;
  std::vector<std::vector<Id>> gaps_;
  decltype(DistanceKernels::spearman) spearman_ = kernels<DistanceKernels>().spearman;
};

// Completes the parts of a metric over unit rows, of which write(i, out) gives each.
template <class Write>
void measure_unit_rows(const Observations& table, PointMetric::Parts& parts, Team& team, const Write& write) {
  constexpr Index group = 8;
  const Index features = table.features;
  const bool are_kept = parts.points.values != nullptr;
  std::vector<double> self_dots(table.size);
  team.for_ranges(table.size, group * ceil_div(4096, features), [&](Index begin, Index end, int) {
    std::vector<double> passing(are_kept ? 0 : std::min(group, end - begin) * features);
    for (Index first = begin; first < end; first += group) {
      const Index count = std::min(group, end - first);
      double* rows = are_kept ? parts.storage.data() + first * features : passing.data();
      for (Index r = 0; r < count; ++r) write(first + r, rows + r * features);
      kernels<DistanceKernels>().self_dots(rows, count, features, self_dots.data() + first);
    }
  });
  parts.points.weights = nullptr;
  for (const double dot : self_dots) parts.points.least_self_dot = std::fmin(parts.points.least_self_dot, dot);
  if (std::ranges::none_of(self_dots, [](double dot) { return std::isnan(dot); })) parts.form = Embedding::Form::half;
}

// Unit rows that are kept, which make_unit(row) makes from the table's.
template <class Normalize>
PointMetric::Parts kept_unit_rows(const Observations& table, Team& team, const Normalize& make_unit) {
  auto parts = parts_with_storage(Formula::unit_dot, table, table.features);
  measure_unit_rows(table, parts, team, [&](Index i, double* out) {
    write_coordinates(table.rows(), i, 0, table.features, out);
    make_unit(out);
  });
  return parts;
}

}  // namespace

PointMetric::Parts angle(const Observations& table, bool centre, Team& team) {
  if (table.has_missing) return partial_angle(table, centre, team);
  if (table.weights == nullptr && table.size * table.features > most_unit_values_kept) {
    auto parts = parts_in_place(Formula::unit_dot, table);
    parts.points.values = nullptr;
    parts.scales.resize(table.size);
    std::atomic<bool> is_out_of_range = false;
    measure_unit_rows(table, parts, team, [&](Index i, double* out) {
      write_coordinates(table.rows(), i, 0, table.features, out);
      if (table.values != nullptr &&
          needs_rescaling(kernels<DistanceKernels>().magnitudes(out, table.features).greatest))
        is_out_of_range = true;
      parts.scales[i] = normalize(table, centre, out);
    });
    parts.rows = table.rows();
    parts.rows.scales = parts.scales.data();
    if (!is_out_of_range) return parts;
  }
  return kept_unit_rows(table, team, [&](double* row) {
    normalize(table, centre, row);
    for (Index k = 0; table.weights != nullptr && k < table.features; ++k) row[k] *= std::sqrt(table.weights[k]);
  });
}

PointMetric::Parts biweight(const Observations& table, Team& team) {
  auto parts = kept_unit_rows(table, team, [&](double* row) { normalize_robustly(table, row); });
  if (!table.has_missing) return parts;
  // The kernel answers NaN for a row with a gap, whose medians must be taken afresh with each partner.
  parts.careful = [table](Id i, Id j) {
    return careful_angle(table, i, j, [&](double* row) { normalize_robustly(table, row); });
  };
  parts.careful_cost = 40 * static_cast<double>(table.features);
  return parts;
}

PointMetric::Parts spearman(const Observations& table, Team& team) {
  const Index features = table.features;
  std::vector<RowScale> scales(table.size);
  std::atomic<bool> has_constant_row = false;
  auto parts = parts_from_rows(Formula::rank_dot, table, features + 1, team, [&](Index i, double* out) {
    rank(table.row(i), features, out);
    out[features] = sum_over(features, [&](Index k) { return out[k] * out[k]; });
    if (out[features] == 0) has_constant_row = true;
    scales[i].factor = 1 / std::sqrt(out[features]);
  });
  if (!has_constant_row) parts.form = Embedding::Form::half;
  parts.scales = std::move(scales);
  parts.rows = {parts.points.values, Element::float64, features + 1, parts.scales.data()};
  return parts;
}

std::unique_ptr<Dissimilarities> partial_spearman(const Observations& table, Team& team) {
  const auto function = [ranked = std::make_shared<RankedTable>(table, team)](Id i, Id j) {
    return ranked->distance(i, j);
  };
  return std::make_unique<FunctionMetric>(function, table.size, 20 + 2 * static_cast<double>(table.features));
}

}  // namespace fasthclust
