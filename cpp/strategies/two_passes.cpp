// Single linkage on any dissimilarities. One pass over the pairs finds each observation's few nearest, which prove
// most of the spanning tree, and a second finds the bridges between its parts.
#include "algorithms/boruvka.hpp"
#include "algorithms/bridges.hpp"
#include "neighbors/nearest_graph.hpp"
#include "strategies/strategy.hpp"
#include "ties/spanning_order.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) { return job.rule != Update::single ? "it is for single linkage" : nullptr; }

Reason should_not(const Job& job) {
  const double cost = job.source.cost();
  const bool stored = job.source.stored() != nullptr;
  if (!stored && job.keeps_peer_order && cost > thresholds::costly_pair_for_single) {
    return "the distances are too costly to compute twice";
  }
  if (job.follows_r) return nullptr;  // The row pool needs several passes for R's order.
  const bool enough = stored ? job.n >= thresholds::fewest_stored_rows_for_two_passes
                             : job.n * cost >= thresholds::least_row_nanoseconds_for_two_passes;
  return enough ? nullptr : "there are too few observations for it to pay";
}

double most_bytes(const Job& job) {
  const auto components = static_cast<double>(thresholds::most_components_to_bridge(job.n));
  return static_cast<double>(job.n) * (500 + job.source.bytes_per_column()) + 32 * components * components;
}

Outcome run(const Job& job, Team& team) {
  constexpr Reason too_tied = "too many distances tie";
  const Index most_ties = thresholds::most_tied_edges(job.n);
  team.begin_stage(0.45);
  NearestGraph graph(job.view, thresholds::nearest_graph_length(job.n), team);
  team.begin_stage(0.05);
  SpanningForest forest = boruvka(graph, infinity, most_ties, team);
  if (forest.too_tied || job.n - std::ssize(forest.edges) > thresholds::most_components_to_bridge(job.n)) {
    return too_tied;
  }
  team.begin_stage(1);
  const auto bridges = find_bridges(job.view, forest.edges, most_ties, team);
  if (!bridges) return too_tied;
  append(forest.edges, forest.rivals);
  append(forest.edges, *bridges);
  return single_linkage_as(job.follows_r, job.n, std::move(forest.edges), team);
}

}  // namespace

const Strategy two_passes_strategy{"two passes", cannot, should_not, most_bytes, run};

}  // namespace fasthclust
