#include "strategies/connectivity.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "distance/subset.hpp"
#include "graph/bridges.hpp"
#include "graph/contraction.hpp"
#include "graph/edge_costs.hpp"
#include "graph/ward.hpp"
#include "strategies/plan.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

constexpr double most_bytes_per_edge = 128;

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
    joins = cluster(Subset(source, centres), Options(), team);
  } catch (const BadPair& pair) {
    throw BadPair(centres[pair.first], centres[pair.second], pair.value);
  }
  rename(joins, centres);
  append(merges, joins);
}

// Cuts go by height, so a join of components that lay below a merge within another would be made before it.
void lift_joins(Merges& merges, Index joins) {
  const auto within = std::span(merges).first(merges.size() - joins);
  if (within.empty()) return;
  const double highest = std::ranges::max(within, {}, &Merge::height).height;
  const double floor = highest + std::abs(highest) * 0x1p-20;
  for (Merge& join : std::span(merges).last(joins)) join.height = std::max(join.height, floor);
}

}  // namespace

ConnectedTree link_along_edges(const Dissimilarities& source, const Entries& graph, Update rule, bool bridge,
                               Team& team) {
  const Index n = source.size();
  Edges edges = sorted_edges(graph, team);
  drop_repeats(edges);
  const Components components(n, edges, team);
  require_memory(most_bytes_per_edge *
                 static_cast<double>(n + std::ssize(edges) + (bridge ? pair_count(components.count()) : 0)));
  if (bridge && components.count() > 1) append(edges, closest_pairs_between(components, source, team));

  const double nanoseconds = 10 + 8 * source.cost();  // of a pair on its own
  Merges merges;
  if (linear_form(rule) == Update::linear_ward) {
    merges = ward_along_edges(n, std::move(edges), *means_of(source, rule == Update::ward, team), nanoseconds, team);
  } else {
    set_costs(edges, nanoseconds, team, [&](Id a, Id b) { return source.pair(a, b); });
    merges = rule == Update::single ? spanning_forest(n, std::move(edges), team)
                                    : contract_edges(n, std::move(edges), rule, team);
    if (std::ssize(merges) < n - 1) join_components(merges, components, source, team);
  }
  if (!bridge) lift_joins(merges, components.count() - 1);
  for (Merge& merge : merges) {
    merge.height = std::ldexp(merge.height, source.exponent());
    if (!std::isfinite(merge.height))
      throw std::overflow_error("The heights are too great for float64. Rescale the data.");
  }
  return {std::move(merges), components.count()};
}

}  // namespace fasthclust
