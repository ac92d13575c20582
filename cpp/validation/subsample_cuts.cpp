#include "validation/subsample_cuts.hpp"

#include <algorithm>
#include <vector>

#include "support/resources.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

void write_cuts(const Merges& merges, Index most_clusters, Id* clusters) {
  const Index size = std::ssize(merges) + 1;
  UnionFind sets(size);
  for (Index k = size - 1; k >= 2; --k) {
    const Merge& merge = merges[size - 1 - k];
    sets.attach(sets.find(merge.a), sets.find(merge.b));
    if (k > most_clusters) continue;
    Id* cut = clusters + (k - 2) * size;
    for (Id leaf = 0, next = 0; leaf < size; ++leaf) {
      if (sets.is_root(leaf)) cut[leaf] = next++;
    }
    for (Id leaf = 0; leaf < size; ++leaf) cut[leaf] = cut[sets.find(leaf)];
  }
}

}  // namespace

void cut_subsamples(const StoredMatrix& whole, const Subsamples& subsamples, const Options& options,
                    Index most_clusters, Id* clusters, Team& team) {
  const Index size = subsamples.size;
  require_memory(8.0 * static_cast<double>(std::min<Index>(team.size(), subsamples.count) * pair_count(size)));
  std::vector<std::vector<double>> buffers(team.size());
  team.for_each(subsamples.count, [&](Index subsample, int thread) {
    const std::span members(subsamples.members + subsample * size, size);
    std::vector<double>& distances = buffers[thread];
    distances.resize(pair_count(size));
    for (Index i = 0; i + 1 < size; ++i) {
      team.checkpoint();
      whole.gather(members[i], members.subspan(i + 1), &distances[condensed_row(size, i) + i + 1]);
    }
    Team alone = team.solo();
    const Merges merges =
        cluster(StoredMatrix(distances.data(), size, StoredMatrix::Layout::condensed), options, alone);
    write_cuts(merges, most_clusters, clusters + subsample * (most_clusters - 1) * size);
  });
}

}  // namespace fasthclust
