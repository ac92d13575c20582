#include <algorithm>
#include <stdexcept>

#include "bindings/common.hpp"
#include "support/resources.hpp"
#include "tree/cuts.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {
namespace {

using namespace py::literals;

template <class T, class Range>
Array<T> to_array(const Range& values) {
  Array<T> array(std::ssize(values));
  std::ranges::copy(values, array.mutable_data());
  return array;
}

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

Hierarchy check_linkage(const Array<double>& linkage, bool counts) {
  if (linkage.ndim() != 2 || linkage.shape(1) != 4) {
    throw std::invalid_argument("A linkage matrix has two dimensions and 4 columns, but this has shape " +
                                std::string(py::str(linkage.attr("shape"))) + ". Get one from linkage or hclust.");
  }
  return {linkage.data(), linkage.shape(0), counts ? Hierarchy::Counts::checked : Hierarchy::Counts::ignored};
}

Array<Index> cut(const Hierarchy& tree, const Array<Index>& merges, Index min_size, bool like_scipy, int threads,
                 const py::object& progress) {
  const double cells = static_cast<double>(merges.size()) * tree.leaves();
  require_memory(cells * sizeof(Index));
  Array<Index> clusters({Index{merges.size()}, Index{tree.leaves()}});
  run_job(2 * cells, threads, progress, [&, counts = view(merges), out = clusters.mutable_data()](Team& team) {
    const auto turns = merge_turns(tree, like_scipy ? TiedMerges::deepest_first : TiedMerges::by_row);
    cut_after_merges(tree, turns, counts, min_size, like_scipy ? 0 : 1, out, team);
  });
  return clusters;
}

}  // namespace

void bind_trees(py::module_& module) {
  py::class_<Hierarchy>(module, "Hierarchy")
      .def(py::init(&check_linkage), "linkage"_a, "counts"_a = true)
      .def_property_readonly("leaves", &Hierarchy::leaves)
      .def_property_readonly("has_inversions", &Hierarchy::has_inversions)
      .def_property_readonly("lowest", &Hierarchy::lowest)
      .def_property_readonly("highest", &Hierarchy::highest)
      .def("heights", [](const Hierarchy& tree) { return to_array<double>(tree.heights()); })
      .def("sizes", [](const Hierarchy& tree) { return to_array<Index>(tree.sizes()); })
      .def("begins", [](const Hierarchy& tree) { return to_array<Index>(tree.begins()); })
      .def("parents", [](const Hierarchy& tree) { return to_array<Index>(tree.parents()); })
      .def("leaf_order", [](const Hierarchy& tree) { return to_array<Index>(tree.leaf_order()); })
      .def("rows_between_leaves", [](const Hierarchy& tree) { return to_array<Index>(tree.rows_between_leaves()); })
      .def("cut", &cut, "merges"_a, "min_size"_a, "like_scipy"_a, "threads"_a, "progress"_a);
}

}  // namespace fasthclust
