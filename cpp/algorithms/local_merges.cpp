#include "algorithms/local_merges.hpp"

#include <algorithm>
#include <atomic>

#include "algorithms/chain.hpp"
#include "algorithms/greedy.hpp"
#include "distance/pairwise.hpp"
#include "distance/stored_matrix.hpp"
#include "distance/subset.hpp"
#include "matrix/row_pool.hpp"
#include "simd/dispatch.hpp"
#include "spaces/clusters.hpp"
#include "support/indexed_heap.hpp"

namespace fasthclust {
namespace {

std::vector<double> find_fences(const Districts& districts, const CheckedView& view, Team& team) {
  const auto& kernel = kernels<RowKernels>();
  const auto labels = districts.labels();
  std::vector seen(team.size(), std::vector(view.size(), infinity));
  view.for_each_run(team, [&](Id row, Id begin, std::span<const double> values, int thread) {
    std::vector<double>& fences = seen[thread];
    const double least = kernel.fence(values.data(), &labels[begin], labels[row], std::ssize(values), &fences[begin]);
    fences[row] = std::min(fences[row], least);
  });
  for (const auto& fences : seen) {
    std::ranges::transform(seen[0], fences, seen[0].begin(), [](double a, double b) { return std::min(a, b); });
  }
  return std::move(seen[0]);
}

// A summary finds Ward's dissimilarities as small differences between mean squares and spreads. Their ratio is at most
// the sum, for both clusters, of all heights within over the last. Drops the merges that would make that large.
void keep_summary_accurate(Merges& merges, Index size) {
  constexpr double most_ratio = 64;
  std::vector<double> sums(size, 0);
  std::erase_if(merges, [&](const Merge& merge) {
    double& sum = sums[merge.b] += sums[merge.a] + merge.height;
    if (sum > most_ratio * merge.height) sum = infinity;
    return sum == infinity;
  });
}

// Under a reducible rule the fences join the district as one more observation, which stands for all those outside.
// The updates are monotone, so a cluster is no closer to any of those than to their stand-in.
// The district counts for `share` of what is left of the team's job.
Merges merge_district(std::vector<Id> members, std::span<const double> fences, const CheckedView& view, Update rule,
                      OnTie on_tie, Team& team, double share) {
  const Id fence = is_reducible(rule) ? static_cast<Id>(members.size()) : no_id;
  if (fence != no_id) members.push_back(members.back());
  const Index size = std::ssize(members);
  require_memory(sizeof(double) * static_cast<double>(pair_count(size)));
  Buffer<double> values(pair_count(size));
  team.begin_stage(0.3 * share);
  pairwise(Subset(view.source(), members), values.data(), team, 1);
  for (Index k = 0; k < fence; ++k) values[condensed_row(size, k) + fence] = fences[members[k]];

  const StoredMatrix matrix(values.data(), size, StoredMatrix::Layout::condensed);
  const CheckedView local = view.on(matrix);
  team.begin_stage(0.7 * share);
  RowPool pool(local, rule, {}, on_tie, team);
  Merges merges = fence != no_id ? nearest_neighbor_chain(pool, fence) : lazy_greedy(pool, on_tie);
  if (rule == Update::linear_ward) keep_summary_accurate(merges, size);
  rename(merges, members);
  return merges;
}

// Takes the districts' merges in the greedy order, while no pair across two districts can come first. With f the mean
// fence of a cluster and v its spread, such a pair is at least f - 2 v apart, for the one with the greater spread.
Merges interleave(std::span<const Merges> sequences, std::span<const double> fences, Update rule, OnTie on_tie) {
  struct Cluster {
    double fence;
    double spread = 0;
    double size = 1;
  };
  std::vector<Cluster> clusters;
  clusters.reserve(fences.size());
  for (const double fence : fences) clusters.push_back({fence * (1 - 0x1p-30)});
  double limit = std::ranges::min(clusters, {}, &Cluster::fence).fence;

  std::vector<std::size_t> taken(sequences.size(), 0);
  const auto next_height = [&](Id d) {
    return taken[d] < sequences[d].size() ? sequences[d][taken[d]].height : infinity;
  };
  IndexedHeap<double> heads(std::ssize(sequences), next_height);
  Merges merges;
  while (heads.top().key < limit) {
    const Id d = heads.top().id;
    const Merge merge = merges.emplace_back(sequences[d][taken[d]++]);
    heads.change(d, infinity);
    if (on_tie != OnTie::choose && within_rounding(merge.height, heads.top().key)) throw Tie();
    heads.change(d, next_height(d));

    const Cluster a = clusters[merge.a];
    Cluster& b = clusters[merge.b];
    const double p = share_of(rule, a.size, b.size);
    const double q = share_of(rule, b.size, a.size);
    b = {p * a.fence + q * b.fence, p * a.spread + q * b.spread + p * q * merge.height, a.size + b.size};
    limit = std::min(limit, b.fence - 2 * b.spread);
  }
  return merges;
}

}  // namespace

Merges merge_within(const Districts& districts, const CheckedView& view, Update rule, OnTie on_tie, Team& team) {
  if (districts.members().size() == 1) return {};  // There is nothing to fence it off from.
  team.begin_stage(0.3);
  std::vector<double> fences = find_fences(districts, view.squaring(false), team);
  const CheckedView checked = view.trusting();
  const auto members = districts.members();
  std::vector<Merges> sequences(members.size());

  // A large district has the whole team, and each of the others one thread.
  const Index large = std::ranges::count_if(members, [](const auto& district) { return district.size() > 3000; });
  const auto pairs_in = [&](Index d) { return pair_count(std::ssize(members[d])); };
  Index pairs_left = 1;
  for (Index d = 0; d < std::ssize(members); ++d) pairs_left += pairs_in(d);
  const double share_per_pair = 0.6 / static_cast<double>(pairs_left);
  for (Index d = 0; d < large; pairs_left -= pairs_in(d++)) {
    sequences[d] = merge_district(members[d], fences, checked, rule, on_tie, team, share_per_pair * pairs_in(d));
  }
  team.begin_stage(share_per_pair * pairs_left);
  std::atomic<Index> pairs_done = 0;
  team.for_each(std::ssize(members) - large, [&](Index task, int) {
    Team alone = team.solo();
    sequences[large + task] = merge_district(members[large + task], fences, checked, rule, on_tie, alone, 1);
    team.report(static_cast<double>(pairs_done += pairs_in(large + task)) / pairs_left);
  });

  if (!is_reducible(rule)) {
    checked.prepare(fences.data(), std::ssize(fences), fences.data());
    return interleave(sequences, fences, rule, on_tie);
  }
  Merges merges;
  for (const Merges& sequence : sequences) append(merges, sequence);
  return merges;
}

}  // namespace fasthclust
