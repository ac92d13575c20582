#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "algorithms/rounds.hpp"
#include "options.hpp"
#include "points/point_sets.hpp"
#include "spaces/point_space.hpp"

namespace fasthclust {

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
    } else if (has_point_sets() && (large || (n >= 2000 && n >= 64 * corners()))) {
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

  // Among points, only the rules that fold have a summary.
  bool suits_districts() const {
    return rule != Update::single && n >= 3000 && (stored || rule <= Update::weighted) && districts_pay(0, 0);
  }

  Index rehearsal_size() const { return std::clamp<Index>(n / 16, 320, 2000); }

  // From the share of the pairs within districts, and that of the observations which they leave as clusters.
  // The two passes, and the row pool's work, are in nanoseconds a pair.
  bool districts_pay(double inner_share, double share_left) const {
    if (!is_reducible(rule) && share_left > 0.1) return false;  // One observation astray can stop them all.
    const double passes = stored ? 1.3 : 0.3 + 2 * cost;
    const double pool = stored ? 5.5 : std::min(2 + 3 * cost, 8 + cost);
    return passes / pool + 1.4 * inner_share + 2 * share_left * share_left < 0.92;
  }

  // Two passes over all pairs beat Prim's one if that jumps about in memory, or reads the points from beyond the cache.
  bool suits_shortlists() const {
    return rule == Update::single && !is_dear() && (stored ? n >= 2200 : n * cost >= 4e4);
  }

  // Beyond this, the bridges between them would cost single linkage its linear memory.
  Index most_left_by_shortlists() const { return std::min<Index>(n / 8, 1024); }

  // Otherwise a row is quicker to compute than to gather from a condensed matrix. A small table gains only
  // if it is wide, as it is then read in place.
  bool gains_from_storing() const {
    return !stored && (small ? cost > 15 : rule == Update::single ? is_dear() : cost > 2.8);
  }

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

  // A k-d tree prunes well while the points far outnumber the corners of a box. Single linkage looks least far,
  // but has the quickest rival in Prim's algorithm.
  bool suits_tree() const {
    const double bits = std::log2(n);
    const double most = bits / 2 + (rule == Update::single ? 3 : 1.5);
    if (large) return points.features <= most;
    return points.features <= std::min(most, rule == Update::single ? 1.5 * bits - 12.3 : bits - 5);
  }

  // The filter needs more than one pass, and for centroid and median linkage reads all the points at each merge.
  bool suits_cells() const {
    if (rule == Update::single) return n >= 1400 && n * points.features >= 160'000;
    return is_reducible(rule) ? n >= 2500 && n >= 12 * points.features : n >= 3000 && n >= 100 * points.features;
  }
};

}  // namespace fasthclust
