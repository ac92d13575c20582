#include "cluster.hpp"

#include <cmath>
#include <optional>
#include <stdexcept>

#include "algorithms/boruvka.hpp"
#include "algorithms/bridges.hpp"
#include "algorithms/chain.hpp"
#include "algorithms/closest_pairs.hpp"
#include "algorithms/greedy.hpp"
#include "algorithms/local_merges.hpp"
#include "algorithms/prim.hpp"
#include "algorithms/rounds.hpp"
#include "distance/pairwise.hpp"
#include "distance/stored_matrix.hpp"
#include "distance/subset.hpp"
#include "matrix/contracted_matrix.hpp"
#include "matrix/row_pool.hpp"
#include "matrix/row_square.hpp"
#include "plan.hpp"
#include "spaces/coarseness.hpp"
#include "spaces/point_space.hpp"
#include "spaces/stored_summary.hpp"
#include "spaces/survey.hpp"
#include "support/resources.hpp"
#include "tree/row_order.hpp"

namespace fasthclust {
namespace {

Merges restored(Merges merges, const CheckedView& view) {
  for (Merge& merge : merges) merge.height = view.restore(merge.height);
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
      return on_matrix(CheckedView(source_));
    } catch (const OutOfRange&) {
      team_.begin_stage(0.2);
      return on_matrix(CheckedView(source_).inspected(needs_squares(options_.rule), team_));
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
    const bool exact = plan_.rule <= Update::complete && !plan_.spans_by_vectors();
    if (on_tie != OnTie::choose) order_close_heights(merges, source_, exact, on_tie);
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
  Merges on_pool(const CheckedView& view, std::span<const double> sizes, OnTie on_tie) const {
    team_.begin_stage(1);
    RowPool pool(view, plan_.rule, sizes, plan_.rule == Update::single ? OnTie::choose : on_tie, team_);
    return like_scipy(pool, on_tie);
  }

  Buffer<double> store(const Dissimilarities& source) const {
    require_memory(sizeof(double) * static_cast<double>(pair_count(source.size())));
    Buffer<double> condensed(pair_count(source.size()));
    pairwise(source, condensed.data(), team_, 1);
    return condensed;
  }

  // The merges that remain among `members`.
  Merges on_summary(const CheckedView& view, const Members& members, OnTie on_tie) const {
    const Summary summary(view, members, team_);
    if (summary.size() == 1) return {};
    const bool stored = summary.size() <= Plan::largest_stored_summary;
    team_.begin_stage(0.85);
    const Buffer<double> values = stored ? summary.condensed(team_) : Buffer<double>();
    const StoredMatrix matrix(values.data(), summary.size(), StoredMatrix::Layout::condensed);
    Merges merges =
        on_pool(stored ? CheckedView(matrix).trusting() : CheckedView(summary).trusting(), summary.sizes(), on_tie);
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
    const CheckedView view = CheckedView(source_).trusting();
    const Members members(view, plan_.rule, merges, true);
    append(merges, on_summary(view, members, on_tie));
    return in_row_order(std::move(merges), on_tie);
  }

  // One pass over the pairs for shortlists, and one for the bridges between the parts of the tree that those prove.
  std::optional<Merges> by_shortlists(const CheckedView& view) const {
    if (!plan_.suits_shortlists() || view.has_negatives()) return std::nullopt;
    const OnTie on_tie = plan_.large ? OnTie::choose : plan_.giving_up();
    give_up_if_coarse(on_tie);
    team_.begin_stage(0.4);
    const Members members(view, plan_.rule, {}, false);
    Neighborhood space(members, survey(view, plan_.n > 20'000 ? 10 : 4, team_), on_tie, team_);
    team_.begin_stage(0.05);
    Merges merges = boruvka_spanning_tree(space, team_);
    if (plan_.n - std::ssize(merges) > plan_.most_left_by_shortlists()) return std::nullopt;
    team_.begin_stage(1);
    append(merges, find_bridges(view.trusting(), merges, team_));
    return in_row_order(restored(std::move(merges), view), on_tie);
  }

  Merges on_stored_summary(const CheckedView& view, const Members& members, OnTie on_tie) const {
    team_.begin_stage(0.7);
    const StoredSummary summary = summarize_stored(view, members, team_);
    const StoredMatrix matrix(summary.square.data(), std::ssize(summary.clusters), StoredMatrix::Layout::symmetric);
    Merges merges = on_pool(CheckedView(matrix).trusting(), summary.sizes, on_tie);
    rename(merges, summary.clusters);
    return merges;
  }

  // Rehearses on a sample, which tends to leave more than the whole will.
  bool promises_gain(const Districts& districts, const CheckedView& view) const {
    if (!plan_.districts_pay(districts.inner_share(), 0)) return false;
    const std::vector<Id> sample = even_sample(plan_.n, plan_.rehearsal_size());
    const Subset subset(source_, sample);
    Team alone = team_.solo();
    const Districts among = districts.among(sample);
    const std::size_t settled = merge_within(among, view.on(subset), plan_.rule, OnTie::choose, alone).size();
    const auto left = static_cast<double>(sample.size() - settled - among.members().size());
    return plan_.districts_pay(districts.inner_share(), left / subset.size());
  }

  // One pass over the pairs for the fences, and one for a summary of the clusters that the districts leave.
  std::optional<Merges> by_districts(const CheckedView& plain) const {
    if (!plan_.suits_districts() || !plain.is_plain() || plain.has_negatives()) return std::nullopt;
    const OnTie on_tie = plan_.giving_up();
    give_up_if_coarse(on_tie);
    const CheckedView view = plain.squaring(plan_.squares);
    const Districts districts = draw_districts(plain, team_);
    if (!promises_gain(districts, view)) return std::nullopt;
    Merges merges = merge_within(districts, view, plan_.rule, on_tie, team_);
    if (2 * std::ssize(merges) < plan_.n) return std::nullopt;
    if (on_tie == OnTie::give_up_readily) require_few_close_heights(merges);
    const CheckedView checked = view.trusting();
    const Members members(checked, plan_.rule, merges, false);
    append(merges, plan_.stored ? on_stored_summary(checked, members, on_tie) : on_summary(checked, members, on_tie));
    return in_row_order(restored(std::move(merges), view), on_tie);
  }

  // SciPy's algorithms need fewer scans than R's.
  std::optional<Merges> by_scipy_for_r(const CheckedView& plain) const {
    if (!plan_.follows_r || plain.has_negatives()) return std::nullopt;
    const CheckedView view = plain.squaring(plan_.squares);
    return in_row_order(restored(on_pool(view, {}, OnTie::give_up), view), OnTie::give_up);
  }

  Merges in_peer_order(const CheckedView& plain) const {
    const CheckedView view = plain.squaring(plan_.follows_r && plan_.squares);
    const auto merge_all = [&](Rows&& rows) {
      if (plan_.follows_r) return restored(eager_greedy(rows), view);
      return in_row_order(restored(like_scipy(rows, OnTie::choose), view), OnTie::choose);
    };
    const Update rule = plan_.follows_r ? plan_.rule : options_.rule;
    team_.begin_stage(1);
    if (plan_.small) return merge_all(RowSquare(view, rule, options_.sizes));
    return merge_all(RowPool(view, rule, options_.sizes, OnTie::choose, team_));
  }

  Merges on_matrix(CheckedView view) {
    if (auto merges = attempt([&] { return by_districts(view); })) return std::move(*merges);
    if (auto merges = attempt([&] { return by_shortlists(view); })) return std::move(*merges);
    // Free memory decides only this, and both ways give the same bits.
    const double bytes = sizeof(double) * static_cast<double>(pair_count(plan_.n)) + RowPool::most_bytes(plan_.n);
    const bool stored = plan_.gains_from_storing() && fits_in_memory(bytes);
    team_.begin_stage(plan_.cost / (plan_.cost + 5));
    const Buffer<double> values = stored ? store(source_) : Buffer<double>();
    const StoredMatrix matrix(values.data(), plan_.n, StoredMatrix::Layout::condensed);
    if (stored) view = view.on(matrix);
    if (auto merges = attempt([&] { return by_scipy_for_r(view); })) return std::move(*merges);
    return in_peer_order(view);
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
