#include "strategies/on_points.hpp"

#include "support/resources.hpp"

namespace fasthclust {
namespace {

// Whether the linkage has one of the closed forms of centroids.hpp.
bool has_closed_form(const Job& job, const Embedding& points) {
  return job.rule == Update::single ||
         (job.rule != Update::complete && job.squares == (points.form == Embedding::Form::root));
}

PointSpace::Settings settings_for(const Job& job) {
  const Embedding points = job.source.embedding().value();
  PointSpace::Settings settings{.rule = job.rule, .closed_form = has_closed_form(job, points), .index = index_for(job)};
  settings.first_list_length =
      job.rule == Update::single ? thresholds::list_length_for_single : thresholds::list_length;
  settings.list_length = settings.closed_form ? settings.first_list_length : thresholds::later_list_length_for_sets;
  const bool in_tree = settings.index == SpatialIndex::kd_tree;
  const bool prunes = in_tree && job.rule == Update::complete &&
                      job.n >= std::ldexp(thresholds::points_per_corner_to_prune, static_cast<int>(points.features));
  if (!settings.closed_form && !prunes) {
    settings.contracted_size =
        thresholds::contracted_size(job.n, points.features, in_tree, job.rule == Update::complete);
    settings.contracted_share = thresholds::contracted_share(in_tree);
    settings.most_stored = std::max(settings.contracted_size, std::min(job.n, thresholds::fewest_stored_clusters));
  }
  return settings;
}

double index_bytes(const Job& job, const PointSpace::Settings& settings) {
  const auto features = static_cast<double>(job.source.embedding().value().features);
  const bool few = features <= KdView::most_features;
  const double per_feature = few ? (settings.closed_form ? 34 : 72) : job.rule == Update::single ? 3 : 11;
  const double list = settings.index == SpatialIndex::kd_tree ? 0 : 40 + 24.0 * settings.list_length;
  return static_cast<double>(job.n) * (per_feature * features + list + 250);
}

// A strategy that was asked for by name does not make way for a quicker one.
double replay_budget(const Job& job) {
  return job.options.strategy.empty() ? thresholds::replay_budget(job.n, job.source.cost()) : 1e300;
}

}  // namespace

Reason lacks_points(const Job& job) {
  const auto points = job.source.embedding();
  if (!points) return "the dissimilarities are not Euclidean or angular distances in a complete table";
  if (!job.options.sizes.empty()) return "the observations stand for clusters";
  const bool has_bounds =
      job.rule == Update::complete || (job.rule <= Update::weighted && points->form == Embedding::Form::root);
  if (!has_closed_form(job, *points) && !has_bounds) return "centroids say nothing about this method on this metric";
  if (job.options.index == SpatialIndex::kd_tree && points->features > KdView::most_features) {
    return "there are too many features for a k-d tree";
  }
  return nullptr;
}

SpatialIndex index_for(const Job& job) {
  const Embedding points = job.source.embedding().value();
  const double most = has_closed_form(job, points) ? thresholds::most_features_in_tree(job.n)
                                                   : thresholds::most_features_in_tree_of_sets(job.n);
  const bool few = points.features <= std::clamp<double>(most, 3, KdView::most_features);
  return job.options.index.value_or(few ? SpatialIndex::kd_tree : SpatialIndex::candidate_lists);
}

Reason has_too_few_points(const Job& job) {
  const Embedding points = job.source.embedding().value();
  const bool closed_form = has_closed_form(job, points);
  const Index for_lists = closed_form                    ? thresholds::fewest_rows_for_lists
                          : job.rule == Update::complete ? thresholds::fewest_rows_for_lists_in_complete
                                                         : thresholds::fewest_rows_for_lists_in_average;
  const bool in_tree = index_for(job) == SpatialIndex::kd_tree;
  const Index fewest = job.rule == Update::single
                           ? thresholds::fewest_rows_for_spanning_tree(points.features, in_tree, job.follows_r)
                       : in_tree ? thresholds::fewest_rows_for_tree(points.features, closed_form)
                                 : for_lists;
  const bool few = job.keeps_peer_order && job.n < std::max(fewest, points.features);
  return few ? "there are too few observations for an index to pay" : nullptr;
}

double point_space_bytes(const Job& job) {
  const PointSpace::Settings settings = settings_for(job);
  const Index clusters = settings.most_stored;
  const double contracted = sizeof(double) * static_cast<double>(pair_count(clusters)) + RowPool::most_bytes(clusters);
  return index_bytes(job, settings) + contracted;
}

PointSpace make_point_space(const Job& job, PointSpace::Copies copies, Team& team) {
  PointSpace::Settings settings = settings_for(job);
  settings.copies = copies;
  settings.engine = job.options.engine;
  const bool whole_tree = job.cut.height == infinity && job.cut.merges >= job.n - 1;
  require_memory(whole_tree ? point_space_bytes(job) : index_bytes(job, settings));
  return {job.source, settings, team};
}

PeerPoints::PeerPoints(const Job& job, PointSpace::Copies copies, bool replays, Team& team)
    : points(make_point_space(job, copies, team)),
      view(job.view.trusting()),
      replay(view, job.peer_rule, replays ? replay_budget(job) : 0, team),
      space(points, replay, job.squares && !job.follows_r, team) {}

}  // namespace fasthclust
