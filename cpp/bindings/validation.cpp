#include <algorithm>
#include <numeric>
#include <string_view>

#include "bindings/common.hpp"
#include "distance/pairwise.hpp"
#include "support/resources.hpp"
#include "validation/branch_counts.hpp"
#include "validation/consensus.hpp"
#include "validation/resampled_ranks.hpp"
#include "validation/separation.hpp"
#include "validation/subsample_cuts.hpp"

namespace fasthclust {
namespace {

using namespace py::literals;

bool all_within(const Array<Id>& values, Id least, Index end) {
  return std::all_of(values.data(), values.data() + values.size(),
                     [&](Id value) { return value >= least && value < end; });
}

Options like_r(std::string_view method) {
  Options options;
  options.rule = rule_named(method);
  options.peer = Options::Peer::r;
  return options;
}

py::tuple separation(const Dissimilarities& source, const Array<Id>& subcluster_of, const Array<Id>& cluster_of,
                     int threads, const py::object& progress) {
  const Index n = source.size();
  const Partitions partitions{
      {subcluster_of.data(), static_cast<std::size_t>(n)}, cluster_of.shape(1), cluster_of.shape(0), cluster_of.data()};
  if (subcluster_of.size() != n || !all_within(subcluster_of, 0, partitions.subclusters) ||
      !all_within(cluster_of, no_id, n)) {
    throw py::value_error("each observation needs a subcluster, and each subcluster a cluster");
  }
  require_memory(20.0 * static_cast<double>(partitions.count * n));
  Array<double> within({partitions.count, n});
  Array<double> between({partitions.count, n});
  Array<Id> neighbor({partitions.count, n});
  const Separation out{within.mutable_data(), between.mutable_data(), neighbor.mutable_data()};
  run_job(pair_count(n) * (source.cost() + 1) + static_cast<double>(n * cluster_of.size()), threads, progress,
          [&](Team& team) { measure_separation(source, partitions, out, team); });
  return py::make_tuple(within, between, neighbor);
}

ResampledTable resampled_table(const Array<double>& values, std::string_view metric) {
  require_memory(3.0 * static_cast<double>(values.nbytes()));
  return {values.data(), values.shape(0), values.shape(1), metric};
}

Array<double> spearman_of_draw(const Array<Id>& levels, const Array<Id>& draw, int threads) {
  const Index rows = levels.shape(0);
  const Index features = levels.shape(1);
  if (draw.size() == 0 || !all_within(draw, 0, features) || !all_within(levels, 0, features)) {
    throw py::value_error("the levels and the draw must fit the table");
  }
  require_memory(8.0 * static_cast<double>(pair_count(rows)));
  Array<double> distances(pair_count(rows));
  run_job(static_cast<double>(rows * draw.size()) * (3 + static_cast<double>(rows) / 32), threads, py::none(),
          [&, out = distances.mutable_data()](Team& team) {
            pairwise(resampled_spearman(levels.data(), rows, features, span_of(draw), team), out, team);
          });
  return distances;
}

// This and the next are for short jobs.
Array<double> distances_across(const Dissimilarities& source, Id split) {
  if (split < 1 || split >= source.size()) throw py::value_error("each side needs an observation");
  std::vector<Id> ids(source.size());
  std::iota(ids.begin(), ids.end(), 0);
  const Index width = source.size() - split;
  Array<double> distances({Index{split}, width});
  source.columns(std::span(ids).subspan(split))
      ->distances(std::span(ids).first(split), 0, width, distances.mutable_data(), width);
  return distances;
}

Array<double> distances_of_partners(const Dissimilarities& source) {
  const auto half = static_cast<Id>(source.size() / 2);
  Array<double> distances(half);
  for (Id i = 0; i < half; ++i) distances.mutable_at(i) = source.pair(i, half + i);
  return distances;
}

std::vector<Index> count(const Hierarchy& tree, const ResampledTable& table, const Array<Id>& features,
                         std::string_view method, int threads) {
  const Draws draws{features.data(), features.shape(0), features.shape(1)};
  if (table.rows != tree.leaves() || !all_within(features, 0, table.features)) {
    throw py::value_error("the tree and the draws must fit the table");
  }
  const Options options = like_r(method);
  std::vector<Index> counts;
  run_job(static_cast<double>(draws.replicates * pair_count(table.rows)) * (table.features / 32.0 + 20), threads,
          py::none(), [&](Team& team) { counts = count_branches(tree, table, draws, options, team); });
  return counts;
}

Array<Id> subsample_cuts(const Dissimilarities& source, const Array<Id>& members, std::string_view method,
                         Index most_clusters, int threads) {
  const Subsamples subsamples{members.data(), members.shape(0), members.shape(1)};
  if (source.stored() == nullptr || !all_within(members, 0, source.size()) || most_clusters < 2 ||
      most_clusters >= subsamples.size) {
    throw py::value_error("the subsamples must fit a stored matrix, and have more members than clusters");
  }
  const Options options = like_r(method);
  Array<Id> clusters({subsamples.count, most_clusters - 1, subsamples.size});
  run_job(20.0 * static_cast<double>(subsamples.count * pair_count(subsamples.size)), threads, py::none(),
          [&, out = clusters.mutable_data()](Team& team) {
            cut_subsamples(*source.stored(), subsamples, options, most_clusters, out, team);
          });
  return clusters;
}

Memberships memberships_in(const Array<std::int16_t>& clusters) {
  if (clusters.ndim() != 2 || clusters.size() == 0)
    throw py::value_error("clusters must be observations by subsamples");
  return {clusters.data(), clusters.shape(0), clusters.shape(1)};
}

double counting_time(const Memberships& memberships) {
  return static_cast<double>(pair_count(memberships.observations)) *
         (4 + static_cast<double>(memberships.subsamples) / 8);
}

Array<double> pair_consensus(const Array<std::int16_t>& clusters, int threads) {
  const Memberships memberships = memberships_in(clusters);
  require_memory(8.0 * static_cast<double>(pair_count(memberships.observations)));
  Array<double> shares(pair_count(memberships.observations));
  run_job(counting_time(memberships), threads, py::none(),
          [&, out = shares.mutable_data()](Team& team) { consensus_pairs(memberships, out, team); });
  return shares;
}

py::tuple consensus_counts(const Array<std::int16_t>& clusters, std::uint16_t steps, int threads) {
  const Memberships memberships = memberships_in(clusters);
  ConsensusHistogram histogram;
  run_job(counting_time(memberships), threads, py::none(),
          [&](Team& team) { histogram = consensus_histogram(memberships, steps, team); });
  return py::make_tuple(histogram.counts, histogram.sum);
}

}  // namespace

void bind_validation(py::module_& module) {
  module.def("separation", &separation, "source"_a, "subcluster_of"_a, "cluster_of"_a, "threads"_a, "progress"_a);
  py::class_<ResampledTable>(module, "ResampledTable").def(py::init(&resampled_table), "values"_a, "metric"_a);
  module.def("spearman_of_draw", &spearman_of_draw, "levels"_a, "draw"_a, "threads"_a);
  module.def("distances_across", &distances_across, "source"_a, "split"_a);
  module.def("distances_of_partners", &distances_of_partners, "source"_a);
  module.def("count_branches", &count, "tree"_a, "table"_a, "draws"_a, "method"_a, "threads"_a);
  module.def("subsample_cuts", &subsample_cuts, "source"_a, "members"_a, "method"_a, "most_clusters"_a, "threads"_a);
  module.def("consensus_pairs", &pair_consensus, "clusters"_a, "threads"_a);
  module.def("consensus_histogram", &consensus_counts, "clusters"_a, "steps"_a, "threads"_a);
}

}  // namespace fasthclust
