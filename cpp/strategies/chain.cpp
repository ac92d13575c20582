// SciPy's nearest-neighbour chain, in its own order, over an index of the points.
#include "algorithms/chain.hpp"

#include "strategies/on_points.hpp"
#include "ties/chain_rows.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) {
  if (job.rule == Update::single || !is_reducible(job.rule)) return "it is for other methods";
  return job.follows_r ? "it breaks ties as SciPy does, not as R" : lacks_points(job);
}

Outcome run(const Job& job, Team& team) {
  PeerPoints peer(job, PointSpace::Copies::one_entry, true, team);
  if (peer.points.neighborhood().has_lists()) peer.points.search_all();
  ChainRows rows(peer.space);
  Merges merges = nearest_neighbor_chain(rows);
  if (!peer.space.has_given_up()) peer.space.settle_heights(merges, true);
  if (peer.space.has_given_up()) return peer.why_given_up();
  return merges;
}

}  // namespace

const Strategy chain_strategy{"nearest-neighbour chain", cannot, has_too_few_points, point_space_bytes, run};

}  // namespace fasthclust
