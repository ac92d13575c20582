#include <algorithm>
#include <optional>
#include <string_view>

#include "bindings/common.hpp"
#include "bindings/distances.hpp"
#include "cluster.hpp"
#include "tree/prim_order.hpp"

namespace fasthclust {
namespace {

Array<double> clustered(const Dissimilarities& source, const Options& options, void (*write)(const Merges&, double*),
                        int threads, const py::object& progress) {
  const Index n = source.size();
  if (n < 2) throw py::value_error("clustering needs at least two observations");
  Array<double> result({n - 1, Index{4}});
  double* rows = result.mutable_data();
  const double merging_cost = n > 1200 ? 2 : 0;  // Threads cannot share the merging of fewer.
  run_job(pair_count(n) * (source.cost() + merging_cost), threads, progress,
          [&](Team& team) { write(cluster(source, options, team), rows); });
  return result;
}

Array<double> linkage(const Dissimilarities& source, std::string_view method, bool r_ties,
                      const std::optional<Array<double>>& members, int threads, const py::object& progress,
                      Index most_rows_in_peer_order) {
  Options options{.rule = rule_named(method),
                  .peer = r_ties ? Options::Peer::r : Options::Peer::scipy,
                  .sizes = {},
                  .most_rows_in_peer_order = most_rows_in_peer_order};
  if (members) {
    options.sizes = {members->data(), static_cast<std::size_t>(members->size())};
    if (members->size() != source.size() ||
        !std::ranges::all_of(options.sizes, [](double s) { return s > 0 && s < 0x1p32; })) {
      throw py::value_error("members must hold one positive size, below 2**32, for each observation");
    }
  }
  return clustered(source, options, write_linkage, threads, progress);
}

Array<double> prim_ordered_linkage(const Dissimilarities& source, int threads, const py::object& progress) {
  const Options options{.rule = Update::single, .peer = Options::Peer::scipy, .sizes = {}};
  return clustered(source, options, write_linkage_in_prim_order, threads, progress);
}

py::object plain_linkage(py::handle data, std::string_view method, std::string_view metric) {
  const auto source = plain_source(data, metric);
  if (!source) return py::none();
  try {
    return linkage(*source, method, false, std::nullopt, 0, py::none(), Options().most_rows_in_peer_order);
  } catch (const BadPair&) {
    return py::none();  // The general way meets it again, and names its cause.
  }
}

}  // namespace

void bind_clustering(py::module_& module) {
  module.def("plain_linkage", &plain_linkage, py::arg("data"), py::arg("method"), py::arg("metric"));
  module.def("prim_ordered_linkage", &prim_ordered_linkage, py::arg("source"), py::arg("threads"), py::arg("progress"));
  module.def("linkage", &linkage, py::arg("source"), py::arg("method"), py::arg("r_ties"), py::arg("members"),
             py::arg("threads"), py::arg("progress"),
             py::arg("most_rows_in_peer_order") = Options().most_rows_in_peer_order);
}

}  // namespace fasthclust
