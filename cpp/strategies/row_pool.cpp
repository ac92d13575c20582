// The peer's algorithm on rows that are made when they are needed. It takes any input.
#include "matrix/row_pool.hpp"

#include "algorithms/greedy.hpp"
#include "strategies/on_points.hpp"
#include "strategies/on_rows.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

Reason never(const Job& /*job*/) { return nullptr; }

// Prim's algorithm keeps one row.
double pool_bytes(const Job& job) {
  return job.rule == Update::single && !job.follows_r ? 2000.0 * job.n : RowPool::most_bytes(job.n);
}

double matrix_bytes(const Job& job) { return sizeof(double) * static_cast<double>(pair_count(job.n)); }

// Free memory decides only this, which changes no bit.
bool stores(const Job& job) {
  const bool single = job.rule == Update::single;
  const bool costly = job.source.cost() > (single ? thresholds::costly_pair_for_single : thresholds::costly_pair);
  return costly && (job.keeps_peer_order || !single) && fits_in_memory(matrix_bytes(job) + pool_bytes(job));
}

double most_bytes(const Job& job) { return pool_bytes(job) + (stores(job) ? matrix_bytes(job) : 0); }

Outcome run(const Job& job, Team& team) {
  // Densely tied points, single linkage and a cut all need far less than the most. The pool checks as it grows.
  const bool needs_less = lacks_points(job) == nullptr || job.rule == Update::single || job.cut.merges < job.n / 2;
  if (!needs_less) require_memory(pool_bytes(job));
  const RowSource source(job, stores(job), team);
  if (job.follows_r && job.rule != Update::single) {
    RowPool rows(source.view(), job.peer_rule, job.options.sizes, team);
    // Under complete linkage no merge brings a slot nearer, so the lowest of the nearest was always the first.
    if (auto merges = deferred_greedy(rows, job.cut, job.rule == Update::complete)) return std::move(*merges);
  }
  RowPool rows(source.view(), job.peer_rule, job.options.sizes, team);
  return merge_as_peer(rows, job, team);
}

}  // namespace

const Strategy row_pool_strategy{"row pool", never, never, most_bytes, run};

}  // namespace fasthclust
