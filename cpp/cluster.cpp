#include "cluster.hpp"

#include <cmath>
#include <optional>
#include <stdexcept>

#include "algorithms/boruvka.hpp"
#include "algorithms/chain.hpp"
#include "algorithms/closest_pairs.hpp"
#include "algorithms/greedy.hpp"
#include "algorithms/prim.hpp"
#include "algorithms/rounds.hpp"
#include "distance/pairwise.hpp"
#include "spaces/point_space.hpp"
#include "spaces/summary.hpp"
#include "distance/stored_matrix.hpp"
#include "spaces/survey.hpp"
#include "spaces/row_pool.hpp"
#include "spaces/row_square.hpp"
#include "tree/row_order.hpp"
#include "support/knob.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

constexpr Update linear_form(Update rule) {
  if (rule == Update::ward) return Update::linear_ward;
  if (rule == Update::centroid) return Update::linear_centroid;
  return rule == Update::median ? Update::linear_median : rule;
}

void append(Merges& merges, const Merges& more) { merges.insert(merges.end(), more.begin(), more.end()); }

void rename(Merges& merges, std::span<const Id> names) {
  for (Merge& merge : merges) merge = {names[merge.a], names[merge.b], merge.height};
}

Merges restored(Merges merges, const Reader& reader) {
  for (Merge& merge : merges) merge.height = reader.restore(merge.height);
  return merges;
}

// The paths, from the fastest and choosiest to the one that does exactly as the peers do.
class Job {
 public:
  Job(const Dissimilarities& source, const Options& options, Team& team)
      : source_(source),
        points_(source.embedding()),
        options_(options),
        rule_(linear_form(options.rule)),
        n_(source.size()),
        team_(team) {}

  Merges run() {
    if (is_small() && !is_large()) tied_ = true;
    if (auto merges = attempt(&Job::without_matrix)) return std::move(*merges);
    if (rule_ != Update::single) require_memory(RowPool::most_bytes(n_));
    try {
      return on_matrix(Reader(source_));
    } catch (const Unusual&) {
      team_.begin_stage(0.2);
      return on_matrix(Reader(source_).inspected(options_.rule >= Update::ward, team_));
    }
  }

 private:
  bool squares() const { return rule_ != options_.rule; }

  bool is_small() const { static const double most = knob("SMALL", 300); return n_ <= most && source_.cost() * pair_count(n_) < 1e6; }
  bool is_large() const { return source_.stored() == nullptr && n_ > options_.most_rows_in_peer_order; }

  // R's order on ties would cost a large single linkage its linear memory.
  bool follows_r() const { return options_.peer == Options::Peer::r && !(rule_ == Update::single && is_large()); }

  OnTie giving_up() const { return follows_r() && is_reducible(rule_) ? OnTie::give_up : OnTie::give_up_readily; }

  // Runs a path that keeps no order of its own on ties. It may not apply, or give up, and then later ones skip.
  template <class Path, class... Arguments>
  std::optional<Merges> attempt(Path path, const Arguments&... arguments) {
    if (tied_ || !options_.sizes.empty()) return std::nullopt;
    try {
      return (this->*path)(arguments...);
    } catch (const Tie&) {
      lap("tie");
      tied_ = true;
      return std::nullopt;
    }
  }

  Merges in_row_order(Merges merges, OnTie on_tie) const {
    if (!is_reducible(rule_)) return merges;
    sort_by_height(merges, team_);
    if (on_tie == OnTie::give_up_readily) require_distinct_heights(merges);
    if (on_tie == OnTie::give_up) order_close_heights_like_r(merges, source_, rule_ <= Update::complete);
    lap("sort");
    return merges;
  }

  // ---- Linear memory

  // Whether the linkage has the closed form of centroids.hpp, or for single linkage its order.
  bool has_centroids() const {
    const bool roots = points_->form == Embedding::Form::root;
    return rule_ == Update::single || (rule_ != Update::complete && squares() == roots);
  }

  bool has_point_sets() const {
    return points_->features <= PointSets::most_features &&
           (rule_ == Update::complete || (rule_ <= Update::weighted && points_->form == Embedding::Form::root));
  }

  // A k-d tree prunes well while the points far outnumber the 2^d corners of a box. Single linkage looks least far.
  bool suits_tree() const {
    return points_->features <= std::log2(n_) / 2 + (rule_ == Update::single ? 3 : 1.5);
  }

  // With very many features, one exact pass over the pairs beats the several passes of the filter.
  bool suits_cells() const {
    return is_large() || (n_ >= knob("CELLN", 1500) && points_->features <= knob("CELLD", 300));
  }

  std::optional<PointSpace::Kind> point_space_kind() const {
    if (!points_ || (n_ < knob("MINN", 400) && !is_large())) return std::nullopt;
    if (has_centroids()) {
      if (suits_tree()) return PointSpace::Kind::centroids_in_tree;
      if (suits_cells()) return PointSpace::Kind::centroids_in_cells;
    } else if (has_point_sets() && (is_large() || n_ >= (Index{1} << points_->features) * knob("SETS", 10))) {
      return PointSpace::Kind::point_sets_in_tree;
    }
    return std::nullopt;
  }

  std::optional<Merges> without_matrix() const {
    const auto kind = point_space_kind();
    if (!kind) return std::nullopt;
    const OnTie on_tie = is_large() ? OnTie::choose : giving_up();
    // Average linkage reads every pair in the end, and does so only once if it finishes on a matrix.
    const bool averages = kind == PointSpace::Kind::point_sets_in_tree && (rule_ != Update::complete || n_ < knob("CSUM", 1000) * (1 << points_->features));
    team_.begin_stage(averages ? 0.2 : 1);
    lap("start");
    Merges merges;
    {
      PointSpace space(*points_, n_, *kind, rule_, on_tie, team_);
      lap("build");
      RoundLimits limits;
      if (kind == PointSpace::Kind::point_sets_in_tree) limits.size_cap = knob("CAP", 32);
      if (averages) {
        const bool flat = points_->features <= 3;
        limits.target = std::min<Index>(n_ / knob("AVGDIV", flat ? 16 : 5), knob("AVGMAX", flat ? 4096 : 8192));
        limits.size_cap = knob("CAPF", 3) * n_ / std::max<Index>(limits.target, 1);
        limits.last_cap = limits.size_cap * 16;
      }
      merges = rule_ == Update::single ? boruvka_spanning_tree(space.neighborhood(), team_)
               : is_reducible(rule_)   ? reciprocal_rounds(space.neighborhood(), limits, team_)
                                       : merge_closest_pairs(space.neighborhood(), team_);
      lap("merged");
      rename(merges, space.rows());
      merges.insert(merges.begin(), space.duplicates().begin(), space.duplicates().end());
    }
    if (averages) {
      for (Merge& merge : merges) merge.height = rule_ == Update::complete ? points_->from_square(merge.height) : merge.height;
      const Reader reader = Reader::trusting(source_);
      Members members(reader, rule_);
      members.replay(merges);
      append(merges, finish_on_summary(reader, members, 10000, on_tie));
    } else {
      // The float64 sums of the cells add the features in another order than the metric does.
      const bool exact_pairs = rule_ == Update::single && kind == PointSpace::Kind::centroids_in_cells;
      for (Merge& merge : merges) {
        merge.height = exact_pairs ? source_.pair(merge.a, merge.b) : points_->from_square(merge.height);
      }
    }
    return in_row_order(std::move(merges), on_tie);
  }

  // ---- Two streaming passes: one for shortlists, and one for a small matrix between the clusters that they prove

  Merges finish_on_summary(const Reader& reader, const Members& members, Index most_stored, OnTie on_tie) const {
    if (members.live_count() == 1) return {};
    const Summary summary(reader, members, team_);
    const bool stored = summary.size() <= most_stored;
    team_.begin_stage(0.85);
    const Buffer<double> values = stored ? summary.matrix() : Buffer<double>();
    lap("summary", summary.size());
    const StoredMatrix matrix(values.data(), summary.size(), StoredMatrix::Layout::condensed);
    Merges merges = on_pool(stored ? Reader::trusting(matrix) : Reader::trusting(summary), summary.sizes(), on_tie);
    rename(merges, summary.clusters());
    lap("chain");
    return merges;
  }

  std::optional<Merges> by_shortlists(const Reader& reader) const {
    const bool single = rule_ == Update::single;
    const bool applies = single || (points_ && rule_ <= Update::weighted && reader.is_plain());
    if (!applies || reader.has_negatives() || n_ < knob(single ? "SHRINK1" : "SHRINK", 4000) || stores_first()) return std::nullopt;
    lap("start");
    team_.begin_stage(0.4);
    Buffer<Shortlist> lists = single ? survey(reader, knob("K1", 4), team_) : survey_points(*points_, n_, false, knob("K", 20), team_);
    lap("survey");
    Members members(reader, rule_);
    Neighborhood space(members, std::move(lists), giving_up(), team_);
    team_.begin_stage(0.05);
    Merges merges = single ? boruvka_spanning_tree(space, team_) : reciprocal_rounds(space, {}, team_);
    if (single) members.replay(merges);
    lap("rounds", members.live_count());
    // Beyond this the small matrix saves nothing, or for single linkage would spoil its linear memory.
    if (members.live_count() > (single ? std::min<Index>(n_ / 8, 2048) : n_ * knob("LEFT", n_ > 20000 ? 0.67 : 0.8))) return std::nullopt;
    append(merges, finish_on_summary(reader, members, n_, giving_up()));
    return in_row_order(restored(std::move(merges), reader), giving_up());
  }

  // ---- The row pool

  // For a reducible rule in its linear form.
  Merges on_pool(const Reader& reader, std::span<const double> sizes, OnTie on_tie) const {
    team_.begin_stage(1);
    // Only equal heights can make the tree of single linkage ambiguous.
    RowPool pool(reader, rule_, sizes, rule_ == Update::single ? OnTie::choose : on_tie, team_);
    return rule_ == Update::single ? prim_spanning_tree(pool) : nearest_neighbor_chain(pool);
  }

  std::optional<Merges> by_chain_for_r(const Reader& plain) const {
    if (is_small() || !follows_r() || !is_reducible(rule_) || plain.has_negatives()) return std::nullopt;
    const Reader reader = plain.squaring(squares());
    return in_row_order(restored(on_pool(reader, {}, giving_up()), reader), giving_up());
  }

  Merges in_peer_order(const Reader& plain) const {
    const bool r = follows_r();
    const Reader reader = plain.squaring(r && squares());
    if (r && rule_ == Update::single) require_memory(RowPool::most_bytes(n_));
    team_.begin_stage(1);
    const auto merge_all = [&](Rows&& rows) {
      if (r) return restored(eager_greedy(rows), reader);
      if (!is_reducible(rule_)) return restored(lazy_greedy(rows), reader);
      Merges merges = rule_ == Update::single ? prim_spanning_tree(rows) : nearest_neighbor_chain(rows);
      return in_row_order(restored(std::move(merges), reader), OnTie::choose);
    };
    const Update rule = r ? rule_ : options_.rule;
    if (is_small()) return merge_all(RowSquare(reader, rule, options_.sizes));
    return merge_all(RowPool(reader, rule, options_.sizes, OnTie::choose, team_));
  }

  // Pairs this dear are best computed once.
  bool stores_first() const { return source_.stored() == nullptr && source_.cost() > knob("DEAR", 5) && !is_large(); }

  // Memory decides only this, and both ways give the same bits.
  bool stores_matrix() const {
    if (source_.stored() != nullptr || is_small() || source_.cost() < knob("CHEAP", 1.0)) return false;
    if (rule_ == Update::single && !stores_first()) return false;
    return fits_in_memory(sizeof(double) * static_cast<double>(pair_count(n_)) + RowPool::most_bytes(n_));
  }

  Merges on_matrix(Reader reader) {
    if (auto merges = attempt(&Job::by_shortlists, reader)) return std::move(*merges);
    Buffer<double> values(stores_matrix() ? pair_count(n_) : 0);
    const StoredMatrix matrix(values.data(), n_, StoredMatrix::Layout::condensed);
    if (values.size() > 0) {
      team_.begin_stage(source_.cost() / (source_.cost() + 3));
      lap("start");
      pairwise(source_, values.data(), team_, 1);
      lap("pairwise");
      reader = reader.on(matrix);
    }
    if (auto merges = attempt(&Job::by_chain_for_r, reader)) return std::move(*merges);
    return in_peer_order(reader);
  }

  const Dissimilarities& source_;
  std::optional<Embedding> points_;
  const Options& options_;
  Update rule_;  // in its linear form
  Index n_;
  Team& team_;
  bool tied_ = false;
};

}  // namespace

Merges cluster(const Dissimilarities& source, const Options& options, Team& team) {
  Merges merges = Job(source, options, team).run();
  for (Merge& merge : merges) {
    const double height = source.exponent() != 0 ? std::ldexp(merge.height, source.exponent()) : merge.height;
    if (!std::isfinite(height) || (height == 0) != (merge.height == 0)) {
      throw std::overflow_error("a merge height lies beyond the range of float64; rescale the data");
    }
    merge.height = height;
  }
  return merges;
}

}  // namespace fasthclust
