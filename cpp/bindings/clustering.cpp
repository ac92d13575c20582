#include <algorithm>
#include <optional>
#include <string_view>

#include "algorithms/divisive.hpp"
#include "bindings/common.hpp"
#include "bindings/distances.hpp"
#include "bindings/search.hpp"
#include "strategies/on_points.hpp"
#include "strategies/plan.hpp"
#include "support/union_find.hpp"
#include "tree/prim_order.hpp"

namespace fasthclust {
namespace {

constexpr std::array index_names{"k-d tree", "candidate lists"};

Options options_for(std::string_view method, bool r_ties) {
  return {.rule = rule_named(method), .peer = r_ties ? Options::Peer::r : Options::Peer::scipy};
}

// Calls use(merges) without the GIL.
template <class Use>
void run_clustering(const Dissimilarities& source, const Options& options, int threads, const py::object& progress,
                    const Use& use, std::vector<Step>* steps = nullptr) {
  const Index n = source.size();
  if (n < 2) throw py::value_error("clustering needs at least two observations");
  const double merging_cost = n > 1200 ? 2 : 0;  // Threads cannot share the merging of fewer.
  run_job(pair_count(n) * (source.cost() + merging_cost), threads, progress,
          [&](Team& team) { use(cluster(source, options, team, steps)); });
}

Array<double> linkage_matrix(const Dissimilarities& source, const Options& options, int threads,
                             const py::object& progress, void (*write)(const Merges&, double*) = write_linkage,
                             std::vector<Step>* steps = nullptr) {
  Array<double> result({source.size() - 1, Index{4}});
  const auto fill = [write, rows = result.mutable_data()](const Merges& merges) { write(merges, rows); };
  run_clustering(source, options, threads, progress, fill, steps);
  return result;
}

Array<double> linkage(const Dissimilarities& source, std::string_view method, bool r_ties,
                      const std::optional<Array<double>>& members, int threads, const py::object& progress,
                      py::handle engine) {
  Options options = options_for(method, r_ties);
  if (members) {
    options.sizes = {members->data(), static_cast<std::size_t>(members->size())};
    if (members->size() != source.size() ||
        !std::ranges::all_of(options.sizes, [](double s) { return s > 0 && s < 0x1p32; })) {
      throw py::value_error("members must hold one positive size, below 2**32, for each observation");
    }
  }
  const auto attached = attach_engine(engine, source, options);
  return linkage_matrix(source, options, threads, progress);
}

Array<double> prim_ordered_linkage(const Dissimilarities& source, int threads, const py::object& progress) {
  return linkage_matrix(source, {}, threads, progress, write_linkage_in_prim_order);
}

py::object plain_linkage(py::handle data, std::string_view method, std::string_view metric) {
  const auto source = plain_source(data, metric);
  if (!source) return py::none();
  try {
    return linkage_matrix(*source, options_for(method, false), 0, py::none());
  } catch (const BadPair&) {
    return py::none();  // The general way meets it again, and names its cause.
  }
}

// Each observation's cluster in R's tree, numbered from 1 in order of first appearance.
Array<Index> clusters(const Dissimilarities& source, std::string_view method, Index most_merges, double height,
                      int threads, const py::object& progress, Index most_rows_in_peer_order, py::handle engine) {
  Options options = options_for(method, true);
  options.cut = {most_merges, height};
  options.most_rows_in_peer_order = most_rows_in_peer_order;
  const auto attached = attach_engine(engine, source, options);
  Array<Index> result(source.size());
  run_clustering(source, options, threads, progress, [&, numbers = result.mutable_data()](const Merges& merges) {
    UnionFind sets(source.size());
    for (Index m = 0; m < std::min(most_merges, std::ssize(merges)) && merges[m].height <= height; ++m) {
      const auto [lower, higher] = std::minmax({sets.find(merges[m].a), sets.find(merges[m].b)});
      sets.attach(higher, lower);
    }
    Index count = 0;
    for (Id x = 0; x < source.size(); ++x) numbers[x] = sets.is_root(x) ? ++count : numbers[sets.find(x)];
  });
  return result;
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

py::list as_list(const std::vector<Step>& steps) {
  py::list result;
  for (const Step& step : steps) result.append(py::make_tuple(step.strategy, step.declined, step.most_bytes));
  return result;
}

py::tuple explained(const Dissimilarities& source, std::string_view method, bool r_ties, Index most_merges,
                    double height) {
  Options options = options_for(method, r_ties);
  options.cut = {most_merges, height};
  const Job job(CheckedView(source), options);
  const char* index = lacks_points(job) == nullptr ? index_names.at(static_cast<std::size_t>(index_for(job))) : nullptr;
  return py::make_tuple(as_list(explain(source, options)), index);
}

py::tuple traced_linkage(const Dissimilarities& source, std::string_view method, bool r_ties, std::string_view strategy,
                         std::optional<std::string_view> index, Index most_rows_in_peer_order, int threads) {
  Options options = options_for(method, r_ties);
  options.strategy = strategy;
  if (index) options.index = named<SpatialIndex>(*index, index_names);
  options.most_rows_in_peer_order = most_rows_in_peer_order;
  std::vector<Step> steps;
  const Array<double> result = linkage_matrix(source, options, threads, py::none(), write_linkage, &steps);
  return py::make_tuple(result, as_list(steps));
}

}  // namespace

void bind_clustering(py::module_& module) {
  const py::arg_v most_rows("most_rows_in_peer_order", thresholds::most_rows_in_peer_order);
  module.attr("most_rows_in_peer_order") = thresholds::most_rows_in_peer_order;
  module.def("plain_linkage", &plain_linkage, py::arg("data"), py::arg("method"), py::arg("metric"));
  module.def("prim_ordered_linkage", &prim_ordered_linkage, py::arg("source"), py::arg("threads"), py::arg("progress"));
  module.def("linkage", &linkage, py::arg("source"), py::arg("method"), py::arg("r_ties"), py::arg("members"),
             py::arg("threads"), py::arg("progress"), py::arg("engine") = py::none());
  module.def("clusters", &clusters, py::arg("source"), py::arg("method"), py::arg("most_merges"), py::arg("height"),
             py::arg("threads"), py::arg("progress"), most_rows, py::arg("engine") = py::none());
  module.def("divide", &divide_all, py::arg("source"), py::arg("threads"), py::arg("progress"));
  module.def("explain", &explained, py::arg("source"), py::arg("method"), py::arg("r_ties"), py::arg("most_merges"),
             py::arg("height"));
  module.def("explain", [](Index size, std::string_view method, bool r_ties, Index most_merges, double height) {
    const StoredMatrix unread(static_cast<const double*>(nullptr), size, StoredMatrix::Layout::condensed);
    return explained(unread, method, r_ties, most_merges, height);
  });
  module.def("traced_linkage", &traced_linkage, py::arg("source"), py::arg("method"), py::arg("r_ties") = false,
             py::arg("strategy") = "", py::arg("index") = py::none(), most_rows, py::arg("threads") = 0);
}

}  // namespace fasthclust
