// Where nothing ties but the copies of a point, only their merges need the peer's order. So reciprocal rounds make all
// the merges that do not wait for those, on all threads, and the chain makes the rest.
#include <algorithm>

#include "algorithms/chain.hpp"
#include "algorithms/rounds.hpp"
#include "distance/pairwise.hpp"
#include "distance/subset.hpp"
#include "strategies/on_points.hpp"
#include "ties/chain_rows.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) {
  return job.rule == Update::single || !is_reducible(job.rule) ? "it is for other methods" : lacks_points(job);
}

// Whether two distances among some distinct rows are equal, as they are for counts and rounded values.
bool sample_has_ties(const Job& job) {
  const Index count = thresholds::rows_to_try_for_ties(job.n);
  std::vector<Id> rows(count);
  for (Index i = 0; i < count; ++i) rows[i] = static_cast<Id>(i * job.n / count);
  std::vector<double> values(pair_count(count));
  Team alone;
  pairwise(Subset(job.source, rows), values.data(), alone);
  std::vector<Index> originals;
  std::vector<double> distinct;
  for (Index j = 0; j < count; ++j) {
    const auto distance_from = [&](Index i) { return values[condensed_row(count, i) + j]; };
    if (!std::ranges::all_of(originals, [&](Index i) { return distance_from(i) > 0x1p-48; })) continue;
    for (const Index i : originals) distinct.push_back(distance_from(i));
    originals.push_back(j);
  }
  std::ranges::sort(distinct);
  return std::ranges::adjacent_find(distinct) != distinct.end();
}

Reason should_not(const Job& job) {
  if (job.cut.height < infinity || job.cut.merges < job.n / 2) return "the cut needs only the first merges";
  if (index_for(job) == SpatialIndex::kd_tree) return "a k-d tree is about as quick with one query at a time";
  if (const Reason reason = has_too_few_points(job)) return reason;
  return sample_has_ties(job) ? "some distances tie" : nullptr;
}

// The merges of copies come first. Heights this small have lost their digits.
bool has_tied_heights(const Merges& sorted, Index copies) {
  for (Index m = copies; m < std::ssize(sorted); ++m) {
    if (sorted[m].height < 0x1p-470 || (m > 0 && are_close(sorted[m - 1].height, sorted[m].height))) return true;
  }
  return false;
}

Outcome run(const Job& job, Team& team) {
  constexpr Reason tied = "two distances tie";
  PeerPoints peer(job, job.follows_r ? PointSpace::Copies::merged : PointSpace::Copies::one_entry, false, team);
  const Index copies = job.n - peer.points.live();
  // R merges the copies before all else, and SciPy when its chain comes to them.
  Merges merges = job.follows_r ? peer.points.distinct().merges() : Merges();
  if (job.follows_r) peer.space.merge_all_copies();
  peer.points.search_all();
  const RoundsMade rounds =
      reciprocal_rounds(peer.points, infinity, true, [&](Id x) { return peer.space.next_copy(x) != no_id; }, team);
  if (rounds.met_tie) return tied;
  append(merges, peer.space.adopt(rounds.merges));
  ChainRows rows(peer.space);
  peer.space.give_up_at_a_tie();
  merges = nearest_neighbor_chain(rows, std::move(merges));
  if (peer.space.has_given_up()) return peer.space.has_outgrown_index() ? peer.why_given_up() : tied;
  sort_by_height(merges, team);
  if (has_tied_heights(merges, copies)) return tied;
  return merges;
}

}  // namespace

const Strategy untied_strategy{"rounds before the chain", cannot, should_not, point_space_bytes, run};

}  // namespace fasthclust
