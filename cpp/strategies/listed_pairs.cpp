// A list of the close pairs. Below the distance of the others, each connected component is a problem of its own.
#include "graph/listed_pairs.hpp"

#include <numeric>

#include "distance/subset.hpp"
#include "formulas/ties.hpp"
#include "graph/listed_linkage.hpp"
#include "strategies/plan.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

const ListedPairs* pairs_of(const Job& job) { return dynamic_cast<const ListedPairs*>(&job.source); }

Reason cannot(const Job& job) {
  if (pairs_of(job) == nullptr) return "it is for a sparse matrix of distances";
  if (!job.options.sizes.empty()) return "the observations stand for clusters";
  return job.rule > Update::weighted ? "it is for other methods" : nullptr;
}

Reason should_not(const Job& /*job*/) { return nullptr; }

double most_bytes(const Job& job) { return 100.0 * job.n + 40.0 * pairs_of(job)->count(); }

// The peer's merges below `absent`, ties included, on the filled-in matrix of some observations.
Merges merge_filled_in(std::span<const Id> members, const Job& job, Team& team) {
  Merges merges = cluster(Subset(job.source, members), {.rule = job.options.rule, .peer = job.options.peer}, team);
  std::erase_if(merges, [&](const Merge& merge) { return within_rounding(merge.height, pairs_of(job)->absent()); });
  rename(merges, members);
  return merges;
}

Merges merge_components(const Job& job, Team& team) {
  const ListedPairs& pairs = *pairs_of(job);
  Edges edges = pairs.edges(team);
  const Components components(job.n, edges, team);
  const auto is_filled_in = [&](Index c) {
    return std::ssize(components.members(c)) <= thresholds::most_rows_filled_in(job.n);
  };
  std::erase_if(edges, [&](const Edge& edge) { return is_filled_in(components.of(edge.a)); });
  Merges all = link_listed_pairs(pairs, std::move(edges), job.rule, team);

  std::vector<Merges> found(components.count());
  team.for_each(components.count(), [&](Index c, int) {
    Team alone = team.solo();
    if (components.members(c).size() > 1 && is_filled_in(c))
      found[c] = merge_filled_in(components.members(c), job, alone);
  });
  for (const Merges& merges : found) append(all, merges);
  sort_by_height(all, team);
  return all;
}

Outcome run(const Job& job, Team& team) {
  require_memory(most_bytes(job));
  std::vector<Id> all(job.n <= thresholds::most_rows_filled_in_at_once ? job.n : 0);
  std::iota(all.begin(), all.end(), 0);
  Merges merges = all.empty() ? merge_components(job, team) : merge_filled_in(all, job, team);
  const Components left(job.n, merges, team);
  for (Index c = 1; c < left.count(); ++c) merges.push_back({0, left.members(c).front(), pairs_of(job)->absent()});
  return merges;
}

}  // namespace

const Strategy listed_pairs_strategy{"listed pairs", cannot, should_not, most_bytes, run};

}  // namespace fasthclust
