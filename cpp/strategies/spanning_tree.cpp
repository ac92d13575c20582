// Single linkage from Borůvka's spanning tree over an index of the points.
#include "algorithms/boruvka.hpp"
#include "strategies/on_points.hpp"
#include "ties/spanning_order.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) { return job.rule != Update::single ? "it is for single linkage" : lacks_points(job); }

Outcome run(const Job& job, Team& team) {
  PointSpace space = make_point_space(job, PointSpace::Copies::merged, team);
  if (space.neighborhood().has_lists()) space.search_all();
  auto [edges, rivals, too_tied] = boruvka(space.neighborhood(), space.distance_of(job.cut.height),
                                           job.keeps_peer_order ? thresholds::most_tied_edges(job.n) : 0, team);
  if (too_tied) return ties_too_dense;
  append(edges, rivals);
  rename(edges, space.rows());
  // Vector code adds the features in another order than the peers do, and unit vectors round in another way.
  const Embedding points = job.source.embedding().value();
  const bool has_peers_bits = space.centroids().has_few_features() && points.form != Embedding::Form::half;
  team.for_ranges(std::ssize(edges), ceil_div(1 << 15, points.features), [&](Index begin, Index end, int) {
    for (Merge& edge : std::span(edges).subspan(begin, end - begin)) {
      edge.height = has_peers_bits ? space.dissimilarity(edge.height) : job.source.pair(edge.a, edge.b);
    }
  });
  append(edges, space.distinct().merges());
  if (job.keeps_peer_order) return single_linkage_as(job.follows_r, job.n, std::move(edges), team);
  sort_by_height(edges, team);
  return edges;
}

}  // namespace

const Strategy spanning_tree_strategy{"spanning tree", cannot, has_too_few_points, point_space_bytes, run};

}  // namespace fasthclust
