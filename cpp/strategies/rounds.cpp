// Mutual nearest neighbours merge all at once, on all threads. Ties fall as they happen to.
#include "algorithms/rounds.hpp"

#include "algorithms/chain.hpp"
#include "strategies/on_points.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) {
  if (job.rule == Update::single || !is_reducible(job.rule)) return "it is for other methods";
  return job.keeps_peer_order ? "at this size, ties must fall as in SciPy or R" : lacks_points(job);
}

// Rounding can leave a merge just below one of its parts. Sorting would then regroup three tied clusters, which under
// weighted linkage changes their weights.
void lift_above_parts(Merges& merges, Index n) {
  UnionFind clusters(n);
  std::vector<double> heights(n, -infinity);
  for (Merge& merge : merges) {
    const Id a = clusters.find(merge.a);
    const Id b = clusters.find(merge.b);
    heights[b] = merge.height = std::max({merge.height, heights[a], heights[b]});
    clusters.attach(a, b);
  }
}

// Under a height it returns nothing if it meets a tie, which the whole tree might break in another way.
std::optional<Merges> merge_up_to(double height, const Job& job, Team& team) {
  PointSpace space = make_point_space(job, PointSpace::Copies::merged, team);
  const bool takes_root = job.squares && !job.follows_r;
  space.search_all();
  auto [merges, met_tie] = reciprocal_rounds(space, height, height < infinity, [](Id) { return false; }, team);
  if (met_tie && height < infinity) return std::nullopt;
  for (Merge& merge : merges) merge.height = takes_root ? std::sqrt(merge.height) : space.dissimilarity(merge.height);
  if (space.is_ready_to_contract()) {
    if (height < infinity) return std::nullopt;
    PoolNeighborhood& rest = space.contract();
    Merges last = nearest_neighbor_chain(rest.pool());
    rename(last, rest.ids());
    append(merges, last);
  }
  rename(merges, space.rows());
  Merges all = space.distinct().merges();
  append(all, merges);
  if (job.rule == Update::weighted) lift_above_parts(all, job.n);
  sort_by_height(all, team);
  return all;
}

Outcome run(const Job& job, Team& team) {
  std::optional<Merges> merges = merge_up_to(job.cut.height, job, team);
  return (merges ? std::move(merges) : merge_up_to(infinity, job, team)).value();
}

}  // namespace

const Strategy rounds_strategy{"reciprocal rounds", cannot, has_too_few_points, point_space_bytes, run};

}  // namespace fasthclust
