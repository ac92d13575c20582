#include "strategies/connectivity.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "algorithms/chain.hpp"
#include "distance/metrics.hpp"
#include "distance/subset.hpp"
#include "graph/bridges.hpp"
#include "graph/contraction.hpp"
#include "graph/dense_contraction.hpp"
#include "graph/edge_costs.hpp"
#include "graph/near_bridges.hpp"
#include "graph/ward.hpp"
#include "points/sparse_clusters.hpp"
#include "strategies/plan.hpp"
#include "support/resources.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

constexpr double most_bytes_per_edge = 128;
constexpr double most_bytes_per_ward_bridge = 32;
constexpr Index most_mean_size_in_dense_graph = 16;  // of a component

// Whether to look at every two components takes much longer than to index the observations.
bool are_many(const Components& components) {
  return components.count() > 128 && pair_count(components.count()) > 16 * std::ssize(components.members());
}

// ---- Joining finished components

// The medoid of a sample of the members.
Id central_member(std::span<const Id> members, const Dissimilarities& source) {
  std::vector<Id> sample(std::min<std::size_t>(members.size(), 16));
  for (std::size_t k = 0; k < sample.size(); ++k) sample[k] = static_cast<Id>(k * members.size() / sample.size());
  const auto total_distance = [&](Id x) {
    double sum = 0;
    for (const Id y : sample) sum += x == y ? 0 : source.pair(members[x], members[y]);
    return sum;
  };
  return members[std::ranges::min(sample, {}, total_distance)];
}

// Without an edge, two components have no cost. They are joined by single linkage of their central members.
void join_components(Merges& merges, const Components& components, const Dissimilarities& source, Team& team) {
  std::vector<Id> centres(components.count());
  team.for_each(components.count(), [&](Index c, int) { centres[c] = central_member(components.members(c), source); });
  Merges joins;
  try {
    joins = cluster(SubsetOfPoints(source, centres), Options(), team);
  } catch (const BadPair& pair) {
    throw BadPair(centres[pair.first], centres[pair.second], pair.value);
  }
  rename(joins, centres);
  append(merges, joins);
}

// With each observation at the mean of its component, Ward linkage joins the copies at no cost and then the components.
Merges ward_of_dense_means(const Components& components, Means& means, Team& team) {
  for (Index c = 0; c < components.count(); ++c) {
    const auto mean = means.coordinates(components.members(c).front());
    for (const Id x : components.members(c).subspan(1)) std::ranges::copy(mean, means.coordinates(x).begin());
  }
  const Observations table{means.coordinates(0).data(), std::ssize(components.members()),
                           std::ssize(means.coordinates(0))};
  const Options options{.rule = Update::linear_ward, .most_rows_in_peer_order = 0};
  UnionFind sets(components.count());
  Merges joins;
  for (const Merge& merge : cluster(*make_metric("sqeuclidean", table, {}, team), options, team)) {
    const Id a = sets.find(components.of(merge.a));
    const Id b = sets.find(components.of(merge.b));
    if (a == b) continue;
    sets.attach(a, b);
    joins.push_back(merge);
  }
  return joins;
}

// For a chain that goes on from merges made before it, and stops at the root.
struct Resumed {
  using Distance = SparseClusters::Distance;
  static bool before(double a, double b) { return a < b; }
  bool has_given_up() const { return made == size() - 1; }
  Index size() const { return clusters.size(); }
  bool is_live(Id x) const { return clusters.is_live(x); }
  Neighbor nearest(Id x) { return clusters.nearest(x); }
  void merge(Id gone, Id kept, double height) {
    clusters.merge(gone, kept, height);
    ++made;
  }

  SparseClusters clusters;
  Index made = 0;
};

Merges ward_of_sparse_means(const SparseEmbedding& points, const Merges& within, Team& team) {
  require_memory(48.0 * static_cast<double>(points.rows.values.size()));
  Resumed clusters{{points, Update::ward, team}};
  for (const Merge& merge : within) clusters.merge(merge.b, merge.a, merge.height);
  Merges joins = nearest_neighbor_chain(clusters);
  sort_by_height(joins, team);
  return joins;
}

// Cuts go by height, so a join of components that lay below a merge within another would be made before it.
void lift_joins(Merges& merges, Index joins) {
  const auto within = std::span(merges).first(merges.size() - joins);
  if (within.empty()) return;
  const double highest = std::ranges::max(within, {}, &Merge::height).height;
  const double floor = highest + std::abs(highest) * 0x1p-20;
  for (Merge& join : std::span(merges).last(joins)) join.height = std::max(join.height, floor);
}

// ---- Linkage by each rule

struct Linking {
  const Dissimilarities& source;
  const Components& components;
  Update rule;
  Team& team;

  // Of a pair on its own.
  double nanoseconds() const { return 10 + 8 * source.cost(); }
  std::unique_ptr<Means> means() const { return means_of(source, rule == Update::ward, team); }

  void measure(Edges& edges) const {
    set_costs(edges, nanoseconds(), team, [&](Id a, Id b) { return source.pair(a, b); });
  }

  void add_all_bridges(Edges& edges, double bytes_per_bridge) const {
    require_memory(bytes_per_bridge * static_cast<double>(pair_count(components.count())));
    Bridges(components, source, team).append_to(edges, 1, components.count());
  }

  Merges ward_and_join(Edges edges) const {
    const auto kept = means();
    const bool by_index = are_many(components) && kept->is_euclidean();
    Merges merges = ward_along_edges(source.size(), std::move(edges), *kept, nanoseconds(), !by_index, team);
    if (!by_index) return merges;
    const auto rows = sparse_embedding(source);
    for (const Merge& join :
         rows ? ward_of_sparse_means(*rows, merges, team) : ward_of_dense_means(components, *kept, team)) {
      merges.push_back({join.a, join.b, kept->height(join.height)});
    }
    return merges;
  }

  Merges ward_over_bridges(Edges edges) const {
    if (are_many(components) && BoxForest::suits(source)) {
      try {
        const auto kept = means();
        WardBridges bridges(components, source.embedding().value(), team);
        if (kept->is_euclidean()) return ward_along_edges(source.size(), edges, bridges, *kept, team);
      } catch (const TooFewBridgesNear&) {  // NOLINT(bugprone-empty-catch): all are listed below.
      }
    }
    add_all_bridges(edges, most_bytes_per_ward_bridge);
    return ward_along_edges(source.size(), std::move(edges), *means(), nanoseconds(), false, team);
  }

  Merges single_over_bridges(Edges edges) const {
    measure(edges);
    edges = spanning_forest(source.size(), std::move(edges), team);
    if (are_many(components) && BoxForest::suits(source)) {
      try {
        Edges bridges = spanning_bridges(components, source.embedding().value(), edges, team);
        measure(bridges);
        append(edges, bridges);
        return spanning_forest(source.size(), std::move(edges), team);
      } catch (const TooFewBridgesNear&) {  // NOLINT(bugprone-empty-catch): all are listed below.
      }
    }
    // An edge that is not in the spanning forest of some edges is not in that of all.
    const Bridges bridges(components, source, team);
    bridges.for_each_run([&](Index first, Index last) {
      bridges.append_to(edges, first, last);
      edges = spanning_forest(source.size(), std::move(edges), team);
    });
    return edges;
  }

  // Every bridge has a part in the cost of some merge, so all are needed.
  Merges contract_over_bridges(Edges edges) const {
    measure(edges);
    if (!are_many(components) || source.size() > most_mean_size_in_dense_graph * components.count()) {
      add_all_bridges(edges, most_bytes_per_edge);
      return contract_edges(source.size(), std::move(edges), rule, team);
    }
    require_memory(DenseContraction::most_bytes_per_edge * static_cast<double>(pair_count(components.count())));
    DenseContraction contraction(source.size(), rule, team);
    contraction.add(edges);
    const Bridges bridges(components, source, team);
    bridges.for_each_run([&](Index first, Index last) {
      edges.clear();
      bridges.append_to(edges, first, last);
      contraction.add(edges);
    });
    return contraction.run();
  }

  Merges over_bridges(Edges edges) const {
    if (linear_form(rule) == Update::linear_ward) return ward_over_bridges(std::move(edges));
    if (rule == Update::single) return single_over_bridges(std::move(edges));
    return contract_over_bridges(std::move(edges));
  }

  Merges finish_and_join(Edges edges) const {
    if (linear_form(rule) == Update::linear_ward) return ward_and_join(std::move(edges));
    measure(edges);
    Merges merges = rule == Update::single ? spanning_forest(source.size(), std::move(edges), team)
                                           : contract_edges(source.size(), std::move(edges), rule, team);
    if (components.count() > 1) join_components(merges, components, source, team);
    return merges;
  }
};

}  // namespace

ConnectedTree link_along_edges(const Dissimilarities& source, const Entries& graph, Update rule, bool bridge,
                               Team& team) {
  const Index n = source.size();
  Edges edges = sorted_edges(graph, team);
  drop_repeats(edges);
  const Components components(n, edges, team);
  require_memory(most_bytes_per_edge * static_cast<double>(n + std::ssize(edges)));
  const Linking linking{source, components, rule, team};
  Merges merges = bridge && components.count() > 1 ? linking.over_bridges(std::move(edges))
                                                   : linking.finish_and_join(std::move(edges));
  if (!bridge) lift_joins(merges, components.count() - 1);
  for (Merge& merge : merges) {
    merge.height = std::ldexp(merge.height, source.exponent());
    if (!std::isfinite(merge.height))
      throw std::overflow_error("The heights are too great for float64. Rescale the data.");
  }
  return {std::move(merges), components.count()};
}

}  // namespace fasthclust
