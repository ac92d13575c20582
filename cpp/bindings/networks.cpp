#include "bindings/common.hpp"
#include "network/adjacency.hpp"

namespace fasthclust {
namespace {

using namespace py::literals;

Network network_of(const Array<double>& distances, Index size, bool is_signed) {
  if (size < 2 || distances.size() != pair_count(size)) throw py::value_error("expected a condensed matrix");
  return {distances.data(), size, is_signed};
}

Array<double> adjacency_of(const Array<double>& distances, Index size, bool is_signed, double power, Genes rows,
                           Genes columns, int threads) {
  const Network network = network_of(distances, size, is_signed);
  for (const auto& [begin, end] : {rows, columns}) {
    if (begin < 0 || begin > end || end > size) throw py::value_error("the block must lie within the matrix");
  }
  Array<double> block({rows.second - rows.first, columns.second - columns.first});
  run_job(2 * static_cast<double>(block.size()), threads, py::none(),
          [&, out = block.mutable_data()](Team& team) { adjacency(network, power, rows, columns, out, team); });
  return block;
}

Array<double> connectivities_of(const Array<double>& distances, Index size, bool is_signed, Index powers, int threads,
                                const py::object& progress) {
  const Network network = network_of(distances, size, is_signed);
  Array<double> sums({powers, size});
  run_job(static_cast<double>(powers * distances.size()), threads, progress,
          [&, out = sums.mutable_data()](Team& team) { connectivities(network, powers, out, team); });
  return sums;
}

}  // namespace

void bind_networks(py::module_& module) {
  module.def("adjacency", &adjacency_of, "distances"_a, "size"_a, "signed"_a, "power"_a, "rows"_a, "columns"_a,
             "threads"_a);
  module.def("connectivities", &connectivities_of, "distances"_a, "size"_a, "signed"_a, "powers"_a, "threads"_a,
             "progress"_a);
}

}  // namespace fasthclust
