#include "cluster.hpp"

#include <cmath>
#include <optional>
#include <stdexcept>

#include "algorithms/boruvka.hpp"
#include "algorithms/bridges.hpp"
#include "algorithms/chain.hpp"
#include "algorithms/closest_pairs.hpp"
#include "algorithms/greedy.hpp"
#include "algorithms/prim.hpp"
#include "algorithms/rounds.hpp"
#include "distance/pairwise.hpp"
#include "distance/stored_matrix.hpp"
#include "spaces/coarseness.hpp"
#include "spaces/point_space.hpp"
#include "spaces/row_pool.hpp"
#include "spaces/row_square.hpp"
#include "spaces/summary.hpp"
#include "spaces/survey.hpp"
#include "support/resources.hpp"
#include "tree/row_order.hpp"

namespace fasthclust {
namespace {

// Which paths suit an input. It looks at the input and the options alone, never at the machine. The thresholds lie
// where the measured times of two paths cross.
class Plan {
 public:
  Plan(const Dissimilarities& source, const Options& options)
      : points(source.embedding().value_or(Embedding{})),
        rule(linear_form(options.rule)),
        squares(rule != options.rule),
        n(source.size()),
        cost(source.cost()),
        stored(source.stored() != nullptr),
        large(!stored && n > options.most_rows_in_peer_order),
        small(!large && n <= 320 && cost * pair_count(n) < 1e6),
        // R's order on ties would cost a large single linkage its linear memory.
        follows_r(options.peer == Options::Peer::r && !(rule == Update::single && large)) {}

  Embedding points;  // without features if the dissimilarities are not those of points
  Update rule;       // in its linear form
  bool squares;      // whether that form takes the squares of the dissimilarities
  Index n;
  double cost;
  bool stored;
  bool large;
  bool small;
  bool follows_r;

  OnTie giving_up() const { return follows_r && is_reducible(rule) ? OnTie::give_up : OnTie::give_up_readily; }

  std::optional<PointSpace::Kind> point_space() const {
    if (!has_points()) return std::nullopt;
    if (has_centroids()) {
      if (suits_tree()) return PointSpace::Kind::centroids_in_tree;
      if (large || suits_cells()) return PointSpace::Kind::centroids_in_cells;
    } else if (has_point_sets() && (large || (n >= 2000 && n >= 10 * corners()))) {
      return PointSpace::Kind::point_sets_in_tree;
    }
    return std::nullopt;
  }

  // Vector code adds the features in another order than the peers do. It may then take an edge that they would find
  // longer by a rounding error, and its heights are not their bits.
  bool spans_by_vectors() const {
    return rule == Update::single && points.features >= Centroids::features_worth_vectors && point_space();
  }

  // Point sets get dear as they grow. Average linkage reads every pair in the end, and a summary does so only once.
  // Complete linkage can prune its way to the root if the points are many for their dimension.
  bool ends_on_summary() const { return rule != Update::complete || n < 1000 * corners(); }

  static constexpr Index largest_stored_summary = 10'000;

  RoundLimits limits_before_summary() const {
    const Index target =
        std::max<Index>(1, points.features <= 3 ? std::min<Index>(n / 16, 4096) : std::min<Index>(n / 5, 8192));
    const double cap = 3.0 * n / target;
    return {.target = target, .size_cap = cap, .last_cap = 16 * cap};
  }

  // Two passes over all pairs beat Prim's one if that jumps about in memory, or reads the points from beyond the cache.
  // For other linkages they win only where the filter makes the first pass cheap.
  bool suits_shortlists() const {
    if (is_dear()) return false;
    if (rule == Update::single) return stored ? n >= 2500 : n * cost >= 4e4;
    return has_points() && rule <= Update::weighted && cost > 1.2 && n >= 8000 && n <= 24'000;
  }

  // Beyond this, a summary saves nothing, or would cost single linkage its linear memory.
  Index most_left_by_shortlists() const { return rule == Update::single ? std::min<Index>(n / 8, 1024) : n * 4 / 5; }

  // Otherwise a row is quicker to compute than to gather from a condensed matrix.
  bool gains_from_storing() const { return !stored && !small && (rule == Update::single ? is_dear() : cost > 2.8); }

 private:
  // Pairs this dear are best computed once, and in large blocks.
  bool is_dear() const { return !stored && !large && cost > 5; }

  bool has_points() const { return points.features > 0; }

  Index corners() const { return Index{1} << points.features; }

  // Whether the linkage has one of the closed forms of centroids.hpp.
  bool has_centroids() const {
    return rule == Update::single || (rule != Update::complete && squares == (points.form == Embedding::Form::root));
  }

  bool has_point_sets() const {
    return points.features <= PointSets::most_features &&
           (rule == Update::complete || (rule <= Update::weighted && points.form == Embedding::Form::root));
  }

  // A k-d tree prunes well while the points far outnumber the corners of a box. Single linkage looks least far.
  bool suits_tree() const {
    const double bits = std::log2(n);
    const double most = bits / 2 + (rule == Update::single ? 3 : 1.5);
    return points.features <= (large ? most : std::min(most, bits - 5));
  }

  // The filter needs more than one pass, and for centroid and median linkage reads all the points at each merge.
  bool suits_cells() const {
    if (rule == Update::single) return n >= 1400;
    return is_reducible(rule) ? n >= 2500 && n >= 12 * points.features : n >= 3000 && n >= 100 * points.features;
  }
};

void append(Merges& merges, const Merges& more) { merges.insert(merges.end(), more.begin(), more.end()); }

void rename(Merges& merges, std::span<const Id> names) {
  for (Merge& merge : merges) merge = {names[merge.a], names[merge.b], merge.height};
}

Merges restored(Merges merges, const Reader& reader) {
  for (Merge& merge : merges) merge.height = reader.restore(merge.height);
  return merges;
}

// Tries the paths from the fastest and choosiest to the one that does exactly as the peers do.
class Job {
 public:
  Job(const Dissimilarities& source, const Options& options, Team& team)
      : source_(source),
        options_(options),
        plan_(source, options),
        team_(team),
        in_order_only_(plan_.small || !options.sizes.empty()) {}

  Merges run() {
    if (auto merges = attempt([&] { return without_matrix(); })) return std::move(*merges);
    if (plan_.rule != Update::single) require_memory(RowPool::most_bytes(plan_.n));
    try {
      return on_matrix(Reader(source_));
    } catch (const Unusual&) {
      team_.begin_stage(0.2);
      return on_matrix(Reader(source_).inspected(needs_squares(options_.rule), team_));
    }
  }

 private:
  // Runs a path that keeps no order on ties. It may not apply, or meet a tie, which rules out all such paths.
  template <class Path>
  std::optional<Merges> attempt(const Path& path) {
    if (in_order_only_) return std::nullopt;
    try {
      return path();
    } catch (const Tie&) {
      in_order_only_ = true;
      return std::nullopt;
    }
  }

  // A fast path would find equal heights only when most of its work is done.
  void give_up_if_coarse(OnTie on_tie) const {
    if (on_tie == OnTie::give_up_readily && plan_.n >= 500 && foresees_ties(source_)) throw Tie();
  }

  Merges in_row_order(Merges merges, OnTie on_tie) const {
    if (!is_reducible(plan_.rule)) return merges;
    if (plan_.rule == Update::weighted) lift_above_parts(merges);
    sort_by_height(merges, team_);
    if (on_tie == OnTie::give_up_readily) require_distinct_heights(merges);
    if (on_tie == OnTie::give_up) {
      order_close_heights_like_r(merges, source_, plan_.rule <= Update::complete && !plan_.spans_by_vectors());
    }
    return merges;
  }

  Merges by_neighborhood(Neighborhood& space, const RoundLimits& limits) const {
    if (plan_.rule == Update::single) return boruvka_spanning_tree(space, team_);
    return is_reducible(plan_.rule) ? reciprocal_rounds(space, limits, team_) : merge_closest_pairs(space, team_);
  }

  Merges like_scipy(Rows& rows, OnTie on_tie) const {
    if (!is_reducible(plan_.rule)) return lazy_greedy(rows, on_tie);
    return plan_.rule == Update::single ? prim_spanning_tree(rows) : nearest_neighbor_chain(rows);
  }

  // In the linear form of the rule. Only equal heights can make single linkage ambiguous.
  Merges on_pool(const Reader& reader, std::span<const double> sizes, OnTie on_tie) const {
    team_.begin_stage(1);
    RowPool pool(reader, plan_.rule, sizes, plan_.rule == Update::single ? OnTie::choose : on_tie, team_);
    return like_scipy(pool, on_tie);
  }

  Buffer<double> store(const Dissimilarities& source) const {
    require_memory(sizeof(double) * static_cast<double>(pair_count(source.size())));
    Buffer<double> condensed(pair_count(source.size()));
    pairwise(source, condensed.data(), team_, 1);
    return condensed;
  }

  // The merges that remain among `members`.
  Merges on_summary(const Reader& reader, const Members& members, Index most_stored, OnTie on_tie) const {
    const Summary summary(reader, members, team_);
    if (summary.size() == 1) return {};
    const bool stored = summary.size() <= most_stored;
    team_.begin_stage(0.85);
    const Buffer<double> values = stored ? store(summary) : Buffer<double>();
    const StoredMatrix matrix(values.data(), summary.size(), StoredMatrix::Layout::condensed);
    Merges merges = on_pool(stored ? Reader(matrix).trusting() : Reader(summary).trusting(), summary.sizes(), on_tie);
    rename(merges, summary.clusters());
    return merges;
  }

  Merges on_points(PointSpace::Kind kind, const RoundLimits& limits, OnTie on_tie) const {
    PointSpace space(plan_.points, plan_.n, kind, plan_.rule, on_tie, team_);
    Merges merges = by_neighborhood(space.neighborhood(), limits);
    rename(merges, space.rows());
    merges.insert(merges.begin(), space.duplicates().begin(), space.duplicates().end());
    if (plan_.spans_by_vectors()) {
      team_.for_ranges(std::ssize(merges), ceil_div(1 << 17, plan_.points.features), [&](Index begin, Index end, int) {
        for (Index m = begin; m < end; ++m) merges[m].height = source_.pair(merges[m].a, merges[m].b);
      });
    } else if (kind != PointSpace::Kind::point_sets_in_tree || plan_.rule == Update::complete) {
      for (Merge& merge : merges) merge.height = plan_.points.from_square(merge.height);
    }
    return merges;
  }

  std::optional<Merges> without_matrix() const {
    const auto kind = plan_.point_space();
    if (!kind) return std::nullopt;
    const OnTie on_tie = plan_.large ? OnTie::choose : plan_.giving_up();
    // With very few features, trying costs less than forecasting.
    if (plan_.points.features > 3) give_up_if_coarse(on_tie);
    const bool sets = kind == PointSpace::Kind::point_sets_in_tree;
    if (!sets || !plan_.ends_on_summary()) return in_row_order(on_points(*kind, {}, on_tie), on_tie);

    team_.begin_stage(0.25);
    Merges merges = on_points(*kind, plan_.limits_before_summary(), on_tie);
    const Reader reader = Reader(source_).trusting();
    Members members(reader, plan_.rule);
    members.replay(merges, team_);
    append(merges, on_summary(reader, members, Plan::largest_stored_summary, on_tie));
    return in_row_order(std::move(merges), on_tie);
  }

  // One pass over the pairs for shortlists, and one for a summary of the clusters that those prove.
  std::optional<Merges> by_shortlists(const Reader& reader) const {
    const bool single = plan_.rule == Update::single;
    if (!plan_.suits_shortlists() || reader.has_negatives() || !(single || reader.is_plain())) return std::nullopt;
    const OnTie on_tie = single && plan_.large ? OnTie::choose : plan_.giving_up();
    give_up_if_coarse(on_tie);
    team_.begin_stage(0.4);
    Members members(reader, plan_.rule);
    Neighborhood space(
        members,
        single ? survey(reader, plan_.n > 20'000 ? 10 : 4, team_) : survey_points(plan_.points, plan_.n, team_), on_tie,
        team_);
    team_.begin_stage(0.05);
    Merges merges = by_neighborhood(space, {});
    if (plan_.n - std::ssize(merges) > plan_.most_left_by_shortlists()) return std::nullopt;
    team_.begin_stage(1);
    append(merges,
           single ? find_bridges(reader.trusting(), merges, team_) : on_summary(reader, members, plan_.n, on_tie));
    return in_row_order(restored(std::move(merges), reader), on_tie);
  }

  // SciPy's algorithms need fewer scans than R's.
  std::optional<Merges> by_scipy_for_r(const Reader& plain) const {
    if (!plan_.follows_r || plain.has_negatives()) return std::nullopt;
    const Reader reader = plain.squaring(plan_.squares);
    return in_row_order(restored(on_pool(reader, {}, OnTie::give_up), reader), OnTie::give_up);
  }

  Merges in_peer_order(const Reader& plain) const {
    const Reader reader = plain.squaring(plan_.follows_r && plan_.squares);
    const auto merge_all = [&](Rows&& rows) {
      if (plan_.follows_r) return restored(eager_greedy(rows), reader);
      return in_row_order(restored(like_scipy(rows, OnTie::choose), reader), OnTie::choose);
    };
    const Update rule = plan_.follows_r ? plan_.rule : options_.rule;
    team_.begin_stage(1);
    if (plan_.small) return merge_all(RowSquare(reader, rule, options_.sizes));
    return merge_all(RowPool(reader, rule, options_.sizes, OnTie::choose, team_));
  }

  Merges on_matrix(Reader reader) {
    if (auto merges = attempt([&] { return by_shortlists(reader); })) return std::move(*merges);
    // Free memory decides only this, and both ways give the same bits.
    const double bytes = sizeof(double) * static_cast<double>(pair_count(plan_.n)) + RowPool::most_bytes(plan_.n);
    const bool stored = plan_.gains_from_storing() && fits_in_memory(bytes);
    team_.begin_stage(plan_.cost / (plan_.cost + 5));
    const Buffer<double> values = stored ? store(source_) : Buffer<double>();
    const StoredMatrix matrix(values.data(), plan_.n, StoredMatrix::Layout::condensed);
    if (stored) reader = reader.on(matrix);
    if (auto merges = attempt([&] { return by_scipy_for_r(reader); })) return std::move(*merges);
    return in_peer_order(reader);
  }

  const Dissimilarities& source_;
  const Options& options_;
  Plan plan_;
  Team& team_;
  bool in_order_only_;
};

}  // namespace

Merges cluster(const Dissimilarities& source, const Options& options, Team& team) {
  Merges merges = Job(source, options, team).run();
  const int exponent = source.exponent();
  for (Merge& merge : merges) {
    const double height = exponent != 0 ? std::ldexp(merge.height, exponent) : merge.height;
    if (!std::isfinite(height) || (height == 0) != (merge.height == 0)) {
      throw std::overflow_error("a merge height lies beyond the range of float64; rescale the data");
    }
    merge.height = height;
  }
  return merges;
}

}  // namespace fasthclust
