// SciPy's centroid and median linkage over a k-d tree. The layout of its heap breaks ties, so every step is kept.
#include "algorithms/greedy.hpp"
#include "points/duplicates.hpp"
#include "strategies/on_points.hpp"
#include "ties/heap_rows.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) {
  if (is_reducible(job.rule)) return "it is for centroid and median linkage";
  if (job.follows_r) return "it breaks ties as SciPy does, not as R";
  if (const Reason reason = lacks_points(job)) return reason;
  return index_for(job) == SpatialIndex::kd_tree && job.squares ? nullptr : "it needs few features";
}

Reason should_not(const Job& job) {
  return job.keeps_peer_order ? has_too_few_points(job) : "at this size, ties may be broken in a quicker way";
}

bool has_too_many_copies(const Job& job, Team& team) {
  Index pairs = 0;
  for (const Id copies : find_distinct(job.source.embedding().value(), job.n, team).copies) {
    pairs += pair_count(copies);
  }
  return pairs > thresholds::most_pairs_of_copies_in_heap(job.n);
}

Outcome run(const Job& job, Team& team) {
  if (job.options.strategy.empty() && has_too_many_copies(job, team)) return ties_too_dense;
  PeerPoints peer(job, PointSpace::Copies::apart, true, team);
  HeapRows rows(peer.space);
  Merges merges = lazy_greedy(rows);
  if (!peer.space.has_given_up()) peer.space.settle_heights(merges, false);
  if (peer.space.has_given_up()) return peer.why_given_up();
  return merges;
}

}  // namespace

const Strategy heap_strategy{"heap of neighbours", cannot, should_not, point_space_bytes, run};

}  // namespace fasthclust
