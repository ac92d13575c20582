#include <algorithm>
#include <array>
#include <string_view>

#include "algorithms/divisive.hpp"
#include "bindings/common.hpp"
#include "support/resources.hpp"
#include "validation/branch_counts.hpp"
#include "validation/separation.hpp"

namespace fasthclust {
namespace {

using namespace py::literals;

bool all_within(const Array<Id>& values, Id least, Index end) {
  return std::all_of(values.data(), values.data() + values.size(),
                     [&](Id value) { return value >= least && value < end; });
}

py::tuple divide_all(const Dissimilarities& source, int threads, const py::object& progress) {
  const Index n = source.size();
  if (n < 2) throw py::value_error("clustering needs at least two observations");
  Array<double> linkage({n - 1, Index{4}});
  Array<Id> order(n);
  run_job(pair_count(n) * (4 * source.cost() + 8), threads, progress,
          [&, rows = linkage.mutable_data(), leaves = order.mutable_data()](Team& team) {
            const Division division = divide(source, team);
            write_linkage(division.merges, rows);
            std::ranges::copy(division.order, leaves);
          });
  return py::make_tuple(linkage, order);
}

py::tuple separation(const Dissimilarities& source, const Array<Id>& cell_of, const Array<Id>& cluster_of, int threads,
                     const py::object& progress) {
  const Index n = source.size();
  const Partitions partitions{
      {cell_of.data(), static_cast<std::size_t>(n)}, cluster_of.shape(1), cluster_of.shape(0), cluster_of.data()};
  if (cell_of.size() != n || !all_within(cell_of, 0, partitions.cells) || !all_within(cluster_of, no_id, n)) {
    throw py::value_error("each observation needs a cell, and each cell a cluster");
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
  constexpr std::array metrics{"euclidean", "sqeuclidean", "cityblock",  "cosine",  "correlation",
                               "chebyshev", "canberra",    "braycurtis", "hamming", "jaccard"};
  require_memory(3.0 * static_cast<double>(values.nbytes()));
  return {values.data(), values.shape(0), values.shape(1), named<SummedMetric>(metric, metrics)};
}

std::vector<Index> count(const Hierarchy& tree, const ResampledTable& table, const Array<Id>& features,
                         std::string_view method, int threads) {
  const Draws draws{features.data(), features.shape(0), features.shape(1)};
  if (table.rows != tree.leaves() || !all_within(features, 0, table.features)) {
    throw py::value_error("the tree and the draws must fit the table");
  }
  Options options;
  options.rule = rule_named(method);
  options.peer = Options::Peer::r;
  std::vector<Index> counts;
  run_job(static_cast<double>(draws.replicates * pair_count(table.rows)) * (table.features / 32.0 + 20), threads,
          py::none(), [&](Team& team) { counts = count_branches(tree, table, draws, options, team); });
  return counts;
}

}  // namespace

void bind_validation(py::module_& module) {
  module.def("divide", &divide_all, "source"_a, "threads"_a, "progress"_a);
  module.def("separation", &separation, "source"_a, "cell_of"_a, "cluster_of"_a, "threads"_a, "progress"_a);
  py::class_<ResampledTable>(module, "ResampledTable").def(py::init(&resampled_table), "values"_a, "metric"_a);
  module.def("count_branches", &count, "tree"_a, "table"_a, "draws"_a, "method"_a, "threads"_a);
}

}  // namespace fasthclust
