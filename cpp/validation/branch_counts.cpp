#include "validation/branch_counts.hpp"

#include <algorithm>
#include <memory>

#include "distance/stored_matrix.hpp"
#include "support/resources.hpp"
#include "tree/clades.hpp"
#include "tree/merges.hpp"

namespace fasthclust {
namespace {

struct Workspace {
  Workspace(const Hierarchy& tree, const ResampledTable& table)
      : resampled(table),
        distances(pair_count(table.rows)),
        linkage(4 * (table.rows - 1)),
        clades(tree),
        counts(tree.rows()) {}

  ResampledDistances resampled;
  std::vector<double> distances;
  std::vector<double> linkage;
  CladeMatcher clades;
  std::vector<Index> counts;
};

}  // namespace

std::vector<Index> count_branches(const Hierarchy& tree, const ResampledTable& table, const Draws& draws,
                                  const Options& options, Team& team) {
  constexpr Index group = ResampledDistances::replicates;
  const Index groups = ceil_div(draws.replicates, group);
  require_memory(static_cast<double>(std::min<Index>(team.size(), groups)) * table.workspace_bytes());
  std::vector<std::unique_ptr<Workspace>> workspaces(team.size());
  team.for_ranges(draws.replicates, group, [&](Index begin, Index end, int thread) {
    if (!workspaces[thread]) workspaces[thread] = std::make_unique<Workspace>(tree, table);
    Workspace& own = *workspaces[thread];
    own.resampled.resample(draws.features + begin * draws.size, end - begin, draws.size, team);
    const StoredMatrix matrix(own.distances.data(), table.rows, StoredMatrix::Layout::condensed);
    Team alone = team.solo();
    for (Index replicate = 0; replicate < end - begin; ++replicate) {
      team.checkpoint();
      if (!own.resampled.read(replicate, own.distances.data())) continue;
      write_linkage(cluster(matrix, options, alone), own.linkage.data());
      for (const Id node : own.clades.match(own.linkage.data())) {
        if (node != no_id) ++own.counts[tree.row_of(node)];
      }
    }
  });
  std::vector<Index> counts(tree.rows());
  for (const auto& own : workspaces) {
    for (Index row = 0; own && row < tree.rows(); ++row) counts[row] += own->counts[row];
  }
  return counts;
}

}  // namespace fasthclust
