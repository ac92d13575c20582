#include <algorithm>
#include <string_view>
#include <utility>

#include "bindings/common.hpp"
#include "graph/listed_pairs.hpp"
#include "strategies/connectivity.hpp"
#include "strategies/thresholds.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {
namespace {

Entries entries_of(Index size, const Array<Id>& rows, const Array<Id>& columns) {
  const auto fits = [&](const Array<Id>& ids) {
    return ids.size() == rows.size() && std::ranges::all_of(span_of(ids), [&](Id x) { return x >= 0 && x < size; });
  };
  if (size < 2 || size > std::numeric_limits<Id>::max() / 2 || !fits(rows) || !fits(columns)) {
    throw py::value_error("The entries of the sparse matrix do not fit its shape.");
  }
  return {size, span_of(rows), span_of(columns), {}};
}

// Puts first, in each row of the linkage matrix, the cluster that holds the merge's `a`.
void orient(const Merges& merges, double* linkage) {
  const Hierarchy tree(linkage, std::ssize(merges), Hierarchy::Counts::ignored);
  for (Id row = 0; row < tree.rows(); ++row, linkage += 4) {
    if (tree.begin(merges[row].a) >= tree.middle(tree.node_of(row))) std::swap(linkage[0], linkage[1]);
  }
}

py::tuple linkage_along_edges(const Dissimilarities& source, std::string_view method, const Array<Id>& rows,
                              const Array<Id>& columns, bool bridge, bool oriented, int threads,
                              const py::object& progress) {
  const Index n = source.size();
  const Entries graph = entries_of(n, rows, columns);
  const Update rule = rule_named(method);
  Array<double> result({n - 1, Index{4}});
  double* linkage = result.mutable_data();
  Index components = 0;
  // Components can make the work quadratic, so only a few observations are sure to be quick.
  run_job(pair_count(n) * (source.cost() + 2), threads, progress, [&](Team& team) {
    const ConnectedTree tree = link_along_edges(source, graph, rule, bridge, team);
    components = tree.components;
    write_linkage(tree.merges, linkage);
    if (oriented) orient(tree.merges, linkage);
  });
  return py::make_tuple(result, components);
}

std::unique_ptr<Dissimilarities> listed_pairs(Index size, const Array<Id>& rows, const Array<Id>& columns,
                                              const Array<double>& distances, double absent, double tolerance,
                                              int threads) {
  Entries entries = entries_of(size, rows, columns);
  if (distances.size() != rows.size()) throw py::value_error("There must be one distance for each listed pair.");
  entries.values = span_of(distances);
  std::unique_ptr<Dissimilarities> pairs;
  run_job(50.0 * static_cast<double>(size + rows.size()), threads, py::none(),
          [&](Team& team) { pairs = std::make_unique<ListedPairs>(entries, absent, tolerance, team); });
  return pairs;
}

}  // namespace

void bind_graphs(py::module_& module) {
  module.attr("most_rows_filled_in") = thresholds::most_rows_in_filled_component;
  module.def("listed_pairs", &listed_pairs, py::arg("size"), py::arg("rows"), py::arg("columns"), py::arg("distances"),
             py::arg("absent"), py::arg("tolerance"), py::arg("threads"));
  module.def("linkage_along_edges", &linkage_along_edges, py::arg("source"), py::arg("method"), py::arg("rows"),
             py::arg("columns"), py::arg("bridge"), py::arg("oriented"), py::arg("threads"), py::arg("progress"));
}

}  // namespace fasthclust
