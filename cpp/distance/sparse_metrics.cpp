#include "distance/sparse_metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "distance/inverted_index.hpp"
#include "distance/sparse_terms.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

template <class Term>
concept SumsShared = requires { Term::shared(0.0, 0.0); };

// The rows as a term reads them.
struct Prepared {
  SparseRows rows;
  std::vector<double> tails;
  std::optional<Embedding::Form> form = std::nullopt;
  // What `rows` refers to, unless that is the caller's table.
  // NOLINTBEGIN(readability-redundant-member-init): they let an initialiser list leave these out.
  std::vector<Index> starts = {};
  std::vector<Id> columns = {};
  std::vector<double> values = {};
  // NOLINTEND(readability-redundant-member-init)
};

class SparseSource : public Dissimilarities {
 public:
  explicit SparseSource(Prepared prepared) : prepared_(std::move(prepared)) {}

  Index size() const override { return rows().size(); }
  Index bytes_per_column() const override { return 8 + 16 * static_cast<Index>(mean_length()); }

  virtual std::unique_ptr<Columns> some_columns(std::span<const Id> ids, const IsWanted& is_wanted) const = 0;

  std::optional<SparseEmbedding> sparse_embedding() const {
    if (!prepared_.form) return std::nullopt;
    const bool centred =
        prepared_.form == Embedding::Form::half && std::ranges::any_of(prepared_.tails, std::identity{});
    return SparseEmbedding{rows(), centred ? prepared_.tails : std::span<const double>(), *prepared_.form};
  }

 protected:
  bool takes_roots() const { return prepared_.form == Embedding::Form::root; }
  const SparseRows& rows() const { return prepared_.rows; }
  double tail(Id i) const { return prepared_.tails[i]; }
  double mean_length() const { return static_cast<double>(rows().values.size()) / static_cast<double>(size()); }

  // The mean number of features that two rows share.
  double mean_overlap() const {
    std::vector<double> counts(rows().features);
    for (const Id feature : rows().columns) ++counts[feature];
    return std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0) / static_cast<double>(size() * size());
  }

 private:
  Prepared prepared_;
};

template <class Term>
class SparseMetric final : public SparseSource {
 public:
  SparseMetric(Prepared prepared, Term term)
      : SparseSource(std::move(prepared)),
        term_(term),
        cost_(0.6 + 0.4 * mean_overlap() + (SumsShared<Term> ? 0.01 : 0.15) * mean_length()) {}

  double pair(Id i, Id j) const override {
    double sum = 0;
    for_each_in_either(row_of(rows(), i), row_of(rows(), j), [&](Id, double x, double y) {
      if constexpr (SumsShared<Term>) {
        sum += x != 0 && y != 0 ? Term::shared(x, y) : 0;
      } else {
        sum += Term::difference(x, y);
      }
    });
    const double value = term_.finish(sum, tail(i), tail(j));
    return takes_roots() ? std::sqrt(value) : value;
  }

  std::unique_ptr<Columns> columns(std::span<const Id> ids) const override {
    return std::make_unique<Tiles>(*this, ids, [](Id) { return true; });
  }

  // A sum of differences reads every entry of every column, and is a usable distance for an empty column too.
  std::unique_ptr<Columns> some_columns(std::span<const Id> ids, const IsWanted& is_wanted) const override {
    return SumsShared<Term> ? columns(ids) : std::make_unique<Tiles>(*this, ids, is_wanted);
  }

  double cost() const override { return cost_; }

 private:
  static constexpr Index tile = 1024;  // A tile is summed as a whole, and callers ask for runs of about this length.
  using Sums = std::array<double, tile>;

  class Tiles final : public Columns {
   public:
    Tiles(const SparseMetric& metric, std::span<const Id> ids, const IsWanted& is_wanted) : metric_(metric) {
      for (Index left = 0; left < std::ssize(ids); left += tile) {
        tiles_.emplace_back(std::min(tile, std::ssize(ids) - left), metric.rows().features, [&](Index position) {
          const Id id = ids[left + position];
          return is_wanted(id) ? row_of(metric.rows(), id) : SparseView();
        });
      }
      for (const Id id : ids) tails_.push_back(metric.tail(id));
    }

    void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const override {
      const Term term = metric_.term_;
      alignas(64) Sums sums;  // NOLINT(cppcoreguidelines-pro-type-member-init): each row clears what it uses
      for (Index left = begin / tile * tile; left < end; left += tile) {
        const Index count = std::min(tile, std::ssize(tails_) - left);
        for (Index r = 0; r < std::ssize(rows); ++r) {
          std::fill_n(sums.begin(), round_up(count, SparseKernels::padding), 0.0);
          const SparseView row = row_of(metric_.rows(), rows[r]);
          if constexpr (SumsShared<Term>) {
            tiles_[left / tile].add_shared(row, sums.data(), [](double x, double y) { return Term::shared(x, y); });
          } else {
            tiles_[left / tile].add_either(row, sums.data(), count,
                                           [](double x, double y) { return Term::difference(x, y); });
          }
          const double tail = metric_.tail(rows[r]);
          for (Index k = 0; k < count; ++k) sums[k] = term.finish(sums[k], tail, tails_[left + k]);
          if (metric_.takes_roots()) kernels<SparseKernels>().take_roots(sums.data(), count);
          const Index first = std::max(begin, left);
          std::copy_n(&sums[first - left], std::min(end, left + tile) - first, out + r * stride + (first - begin));
        }
      }
    }

   private:
    const SparseMetric& metric_;
    std::vector<InvertedIndex> tiles_;
    std::vector<double> tails_;
  };

  Term term_;
  double cost_;
};

template <class Term>
std::unique_ptr<Dissimilarities> metric_of(Prepared prepared, Term term) {
  return std::make_unique<SparseMetric<Term>>(std::move(prepared), term);
}

// The rows with value(x, weight) for each entry x. Without weights they stay as they are.
template <class Value>
Prepared weighted(const SparseRows& rows, std::span<const double> weights, const Value& value) {
  Prepared prepared{rows, {}};
  if (weights.empty()) return prepared;
  require_memory(8 * static_cast<double>(rows.values.size()));
  prepared.values.resize(rows.values.size());
  std::ranges::transform(rows.values, rows.columns, prepared.values.begin(),
                         [&](double x, Id feature) { return value(x, weights[feature]); });
  prepared.rows.values = prepared.values;
  return prepared;
}

// The tail of a row is the sum of term(x) over its entries.
template <class Each>
Prepared with_sums(Prepared prepared, Team& team, const Each& term) {
  prepared.tails.resize(prepared.rows.size());
  team.for_ranges(prepared.rows.size(), 256, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) {
      for (const double x : prepared.rows.values_of(i)) prepared.tails[i] += term(x);
    }
  });
  return prepared;
}

template <class Term>
std::unique_ptr<Dissimilarities> sum_of_differences(Prepared rows, std::optional<Embedding::Form> form, Team& team) {
  Prepared prepared = with_sums(std::move(rows), team, [](double x) { return Term::difference(x, 0); });
  prepared.form = form;
  const auto is_whole = [](double x) { return x == static_cast<double>(static_cast<Index>(x)); };
  if (std::ranges::max(prepared.tails) < 0x1p50 && std::ranges::all_of(prepared.rows.values, is_whole)) {
    return metric_of(std::move(prepared), sparse_terms::OfWholeNumbers<Term>());
  }
  return metric_of(std::move(prepared), Term());
}

// All the features, with those that no row has.
struct Features {
  Index count;
  std::span<const double> weights;  // empty for 1 each
  double total_weight =
      weights.empty() ? static_cast<double>(count) : std::accumulate(weights.begin(), weights.end(), 0.0);

  double weight(Id feature) const { return weights.empty() ? 1 : weights[feature]; }

  double weighted_sum(std::span<const Id> columns, std::span<const double> values) const {
    double sum = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) sum += weight(columns[k]) * values[k];
    return sum;
  }

  // The offset of so full a row could cancel the digits of its products. So it is centred, and stored in full.
  bool is_mostly_in(std::span<const Id> columns) const {
    const auto add = [this](double sum, Id feature) { return sum + weight(feature); };
    return 2 * std::accumulate(columns.begin(), columns.end(), 0.0, add) > total_weight;
  }
};

// Appends a row of unit length, and returns its offset. A row without a direction gets NaN.
double append_unit_row(const SparseView& row, const Features& features, bool centre, Prepared& unit) {
  const std::size_t first = unit.values.size();
  const bool in_full = centre && features.is_mostly_in(row.columns);
  if (in_full) {
    unit.columns.resize(first + features.count);
    std::iota(unit.columns.begin() + first, unit.columns.end(), 0);
    unit.values.resize(first + features.count, -row.values[0]);
    for (std::size_t k = 0; k < row.values.size(); ++k) unit.values[first + row.columns[k]] += row.values[k];
  } else {
    unit.columns.insert(unit.columns.end(), row.columns.begin(), row.columns.end());
    unit.values.insert(unit.values.end(), row.values.begin(), row.values.end());
  }
  const std::span columns = std::span(unit.columns).subspan(first);
  const std::span values = std::span(unit.values).subspan(first);
  double mean = centre ? features.weighted_sum(columns, values) / features.total_weight : 0;
  if (in_full) {
    for (double& x : values) x -= mean;
    mean = 0;
  }
  for (std::size_t k = 0; !features.weights.empty() && k < values.size(); ++k)
    values[k] *= std::sqrt(features.weights[columns[k]]);
  const double square =
      std::inner_product(values.begin(), values.end(), values.begin(), 0.0) - features.total_weight * mean * mean;
  if (square == 0) return std::nan("");
  const double factor = 1 / std::sqrt(square);
  for (double& x : values) x *= factor;
  return mean * std::sqrt(features.total_weight) * factor;
}

std::unique_ptr<Dissimilarities> angle(const SparseRows& rows, const Features& features, bool centre, Team& team) {
  Index entries = 0;
  for (Index i = 0; i < rows.size(); ++i) {
    entries += centre && features.is_mostly_in(rows.columns_of(i)) ? features.count : rows.length(i);
  }
  require_memory(12 * static_cast<double>(entries));
  Prepared unit{.rows = rows, .tails = {}, .form = Embedding::Form::half, .starts = {0}};
  unit.columns.reserve(entries);
  unit.values.reserve(entries);
  sparse_terms::Angle term{1};
  for (Index i = 0; i < rows.size(); ++i) {
    team.checkpoint();
    const double offset = unit.tails.emplace_back(append_unit_row(row_of(rows, i), features, centre, unit));
    const std::span values = std::span(unit.values).subspan(unit.starts.back());
    term.perfect = std::fmin(term.perfect,
                             std::inner_product(values.begin(), values.end(), values.begin(), 0.0) - offset * offset);
    unit.starts.push_back(std::ssize(unit.values));
    if (std::isnan(offset)) unit.form.reset();
    if (std::ssize(values) == features.count) unit.rows.features = features.count;
  }
  unit.rows = {unit.rows.features, unit.starts, unit.columns, unit.values};
  return metric_of(std::move(unit), term);
}

}  // namespace

std::optional<SparseEmbedding> sparse_embedding(const Dissimilarities& source) {
  const auto* sparse = dynamic_cast<const SparseSource*>(&source);
  return sparse != nullptr ? sparse->sparse_embedding() : std::nullopt;
}

std::unique_ptr<Columns> some_columns(const Dissimilarities& source, std::span<const Id> ids,
                                      const IsWanted& is_wanted) {
  const auto* sparse = dynamic_cast<const SparseSource*>(&source);
  return sparse != nullptr ? sparse->some_columns(ids, is_wanted) : source.columns(ids);
}

std::unique_ptr<Dissimilarities> make_sparse_metric(std::string_view name, const SparseRows& rows, Index width,
                                                    std::span<const double> weights, Team& team) {
  using namespace sparse_terms;
  const Features features{width, weights};
  if (name == "euclidean" || name == "sqeuclidean") {
    return sum_of_differences<SquaredEuclidean>(
        weighted(rows, weights, [](double x, double w) { return x * std::sqrt(w); }),
        name == "euclidean" ? Embedding::Form::root : Embedding::Form::square, team);
  }
  if (name == "cityblock")
    return sum_of_differences<Cityblock>(weighted(rows, weights, std::multiplies{}), std::nullopt, team);
  if (name == "cosine" || name == "correlation") return angle(rows, features, name == "correlation", team);

  const auto* known = std::ranges::find(flag_formulas, name, &std::pair<std::string_view, FlagFormula>::first);
  if (known == std::end(flag_formulas) && name != "hamming") {
    throw std::invalid_argument("There is no sparse metric named " + std::string(name) + ".");
  }
  const FlagFormula formula = name == "hamming" ? FlagFormula::hamming : known->second;
  Prepared counted = with_sums(weighted(rows, weights, [](double, double w) { return w; }), team,
                               [&](double x) { return weights.empty() ? 1 : x; });
  if (!weights.empty()) return metric_of(std::move(counted), WeightedFlags{formula, features.total_weight});
  if (name == "hamming") return metric_of(std::move(counted), Hamming{features.total_weight});
  return metric_of(std::move(counted), Flags{formula, features.total_weight});
}

}  // namespace fasthclust
