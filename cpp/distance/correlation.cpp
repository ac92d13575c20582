#include "distance/correlation.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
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

// Centres a row if asked, and scales it to unit weighted length. Gaps stay NaN, and features without weight
// become 0. A row with no direction becomes all NaN.
void normalize(const Observations& table, bool centre, double* row) {
  const Index count = table.features;
  const auto counts = [&](Index k) { return table.weight(k) > 0 && !std::isnan(row[k]); };
  const auto weighted_sum = [&](const auto& term) {
    if (table.weights == nullptr) return sum_over(count, term);
    return sum_over(count, [&](Index k) { return counts(k) ? table.weights[k] * term(k) : 0; });
  };
  for (Index k = 0; table.weights != nullptr && k < count; ++k) row[k] *= table.weights[k] > 0 ? 1 : 0;

  const double largest = kernels<DistanceKernels>().magnitudes(row, count).greatest;
  if (largest > 0x1p200 || (largest > 0 && largest < 0x1p-200)) {
    const int exponent = std::ilogb(largest);
    for (Index k = 0; k < count; ++k) row[k] = std::ldexp(row[k], -exponent);
  }
  if (centre) {
    // Measuring from one of the values makes a constant row exactly 0, and keeps the digits of an offset one.
    Index first = 0;
    while (first < count - 1 && !counts(first)) ++first;
    const double origin = row[first];
    const double weight =
        table.weights != nullptr ? weighted_sum([](Index) { return 1.0; }) : static_cast<double>(count);
    const double mean = weighted_sum([&](Index k) { return row[k] - origin; }) / weight;
    for (Index k = 0; k < count; ++k) row[k] = (row[k] - origin) - mean;
  }
  const double length = std::sqrt(weighted_sum([&](Index k) { return row[k] * row[k]; }));
  const double factor = length > 0 ? 1 / length : missing;
  for (Index k = 0; k < count; ++k) row[k] *= factor;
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
double careful_angle(const Observations& table, bool centre, Id i, Id j) {
  thread_local std::vector<double> scratch;
  scratch.resize(2 * table.features);
  double* a = scratch.data();
  double* b = a + table.features;
  for (Index k = 0; k < table.features; ++k) {
    const bool common = !std::isnan(table.row(i)[k]) && !std::isnan(table.row(j)[k]);
    a[k] = common ? table.row(i)[k] : missing;
    b[k] = common ? table.row(j)[k] : missing;
  }
  normalize(table, centre, a);
  normalize(table, centre, b);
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
  parts.careful = [table, centre](Id i, Id j) { return careful_angle(table, centre, i, j); };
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

}  // namespace

PointMetric::Parts angle(const Observations& table, bool centre, Team& team) {
  if (table.has_missing) return partial_angle(table, centre, team);
  auto parts = parts_from_rows(Formula::unit_dot, table, table.features, team, [&](Index i, double* out) {
    std::copy_n(table.row(i), table.features, out);
    normalize(table, centre, out);
    for (Index k = 0; table.weights != nullptr && k < table.features; ++k) out[k] *= std::sqrt(table.weights[k]);
  });
  std::vector<double> self_dots(table.size);
  team.for_ranges(table.size, 8 * ceil_div(4096, table.features), [&](Index begin, Index end, int) {
    kernels<DistanceKernels>().self_dots(parts.points.values + begin * table.features, end - begin, table.features,
                                         self_dots.data() + begin);
  });
  parts.points.weights = nullptr;
  for (const double dot : self_dots) parts.points.least_self_dot = std::fmin(parts.points.least_self_dot, dot);
  if (std::ranges::none_of(self_dots, [](double dot) { return std::isnan(dot); })) parts.form = Embedding::Form::half;
  return parts;
}

PointMetric::Parts spearman(const Observations& table, Team& team) {
  const Index features = table.features;
  require_memory(16.0 * static_cast<double>(table.size * features));
  Buffer<double> directions(table.size * features);
  std::atomic<bool> has_constant_row = false;
  auto parts = parts_from_rows(Formula::rank_dot, table, features + 1, team, [&](Index i, double* out) {
    rank(table.row(i), features, out);
    out[features] = sum_over(features, [&](Index k) { return out[k] * out[k]; });
    if (out[features] == 0) has_constant_row = true;
    const double factor = 1 / std::sqrt(out[features]);
    std::transform(out, out + features, directions.data() + i * features, [=](double x) { return x * factor; });
  });
  if (!has_constant_row) parts.form = Embedding::Form::half;
  parts.embedded = std::move(directions);
  return parts;
}

std::unique_ptr<Dissimilarities> partial_spearman(const Observations& table, Team& team) {
  const auto function = [ranked = std::make_shared<RankedTable>(table, team)](Id i, Id j) {
    return ranked->distance(i, j);
  };
  return std::make_unique<FunctionMetric>(function, table.size, 20 + 2 * static_cast<double>(table.features));
}

}  // namespace fasthclust
