#include "strategies/on_rows.hpp"

#include "algorithms/chain.hpp"
#include "algorithms/greedy.hpp"
#include "algorithms/prim.hpp"
#include "distance/pairwise.hpp"

namespace fasthclust {

Merges merge_as_peer(Rows& rows, const Job& job, Team& team) {
  if (job.follows_r) return eager_greedy(rows, job.cut);
  if (!is_reducible(job.rule)) return lazy_greedy(rows);
  Merges merges = job.rule == Update::single ? prim_spanning_tree(rows) : nearest_neighbor_chain(rows);
  sort_by_height(merges, team);
  return merges;
}

RowSource::RowSource(const Job& job, bool store, Team& team)
    : values_(store ? Buffer<double>(pair_count(job.n)) : Buffer<double>()),
      matrix_(values_.data(), job.n, StoredMatrix::Layout::condensed),
      view_(store ? job.view.on(matrix_) : job.view) {
  if (store) {
    team.begin_stage(job.source.cost() / (job.source.cost() + 5));
    pairwise(job.source, values_.data(), team, 1);
  }
  team.begin_stage(1);
}

}  // namespace fasthclust
