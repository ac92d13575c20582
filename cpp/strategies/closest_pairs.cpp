// The greedy algorithm over an index of the points. It gives R's order for every method but single linkage. For
// SciPy's centroid and median linkage it gives the right order of copies, and declines at any other tie.
#include "algorithms/closest_pairs.hpp"

#include "strategies/on_points.hpp"
#include "support/indexed_heap.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) {
  if (job.rule == Update::single) return "it is for other methods";
  if (job.keeps_peer_order && !job.follows_r && is_reducible(job.rule)) return "it cannot break ties as SciPy does";
  return lacks_points(job);
}

// Where the zeros stand in SciPy's heap does not depend on the other keys. Each copy merges into the next.
Merges copies_as_scipy(const DistinctPoints& distinct, Index n) {
  IndexedHeap<bool> heap(n - 1, [&](Id row) { return distinct.copy_after(row) == no_id; });
  Merges merges;
  for (; !heap.empty() && !heap.top().key; heap.remove(heap.top().id)) {
    merges.push_back({heap.top().id, distinct.copy_after(heap.top().id), 0});
  }
  return merges;
}

Outcome run(const Job& job, Team& team) {
  const OnTie on_tie = !job.keeps_peer_order ? OnTie::choose : job.follows_r ? OnTie::follow_r : OnTie::give_up;
  PeerPoints peer(job, PointSpace::Copies::merged, on_tie == OnTie::follow_r, team);
  const DistinctPoints& distinct = peer.points.distinct();
  Merges merges = on_tie == OnTie::give_up ? copies_as_scipy(distinct, job.n) : distinct.merges();
  peer.space.merge_all_copies();
  peer.points.search_all();
  const bool finished = merge_closest_pairs(peer.space, on_tie, job.cut, merges);
  if (finished) peer.space.settle_heights(merges, false);
  if (peer.space.has_given_up()) return peer.why_given_up();
  if (!finished) return "two pairs are equally close, and only SciPy's own heap can order them";
  return merges;
}

}  // namespace

const Strategy closest_pairs_strategy{"closest pairs", cannot, has_too_few_points, point_space_bytes, run};

}  // namespace fasthclust
