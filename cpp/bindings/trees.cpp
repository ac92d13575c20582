#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>

#include "bindings/common.hpp"
#include "support/resources.hpp"
#include "tree/clades.hpp"
#include "tree/cluster_distances.hpp"
#include "tree/cophenetic.hpp"
#include "tree/criteria.hpp"
#include "tree/cuts.hpp"
#include "tree/dynamic_cut.hpp"
#include "tree/hierarchy.hpp"
#include "tree/newick.hpp"
#include "tree/optimal_order.hpp"
#include "tree/untangle.hpp"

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
std::span<const T> view(const Array<T>& array, Index size) {
  if (array.size() != size) {
    throw std::invalid_argument("Expected " + std::to_string(size) + " values, not " + std::to_string(array.size()));
  }
  return {array.data(), static_cast<std::size_t>(size)};
}

std::span<const Index> view_permutation(const Array<Index>& array, const Hierarchy& first, const Hierarchy& second) {
  const auto values = view(array, first.leaves());
  std::vector<bool> seen(second.leaves());
  for (const Index value : view(array, second.leaves())) {
    if (value < 0 || value >= second.leaves() || seen[value]) throw std::invalid_argument("Expected a permutation");
    seen[value] = true;
  }
  return values;
}

double pairs_of(const Hierarchy& tree) { return static_cast<double>(pair_count(tree.leaves())); }

void require_same_size(const Hierarchy& tree, const Dissimilarities& dissimilarities) {
  if (tree.leaves() == dissimilarities.size()) return;
  throw std::invalid_argument("The tree has " + std::to_string(tree.leaves()) + " leaves, but the data has " +
                              std::to_string(dissimilarities.size()) + " observations.");
}

Array<double> linkage_of(const Hierarchy& tree) {
  Array<double> linkage({Index{tree.rows()}, Index{4}});
  tree.write_linkage(linkage.mutable_data());
  return linkage;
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
  run_job(2 * cells, threads, progress,
          [&, counts = view(merges, merges.size()), out = clusters.mutable_data()](Team& team) {
            const auto turns = merge_turns(tree, like_scipy ? TiedMerges::deepest_first : TiedMerges::by_row);
            cut_after_merges(tree, turns, counts, min_size, like_scipy ? 0 : 1, out, team);
          });
  return clusters;
}

Array<Index> cut_by_size(const Hierarchy& tree, Index max_size, Index min_size) {
  Array<Index> clusters(tree.leaves());
  run_job(0, 1, py::none(),
          [&, out = clusters.mutable_data()](Team& team) { cut_below_size(tree, max_size, min_size, out, team); });
  return clusters;
}

Array<Id> cut_dynamic(const Hierarchy& tree, const Dissimilarities& dissimilarities, Index min_size, int deep_split,
                      std::string_view assign, std::optional<double> top, int threads, const py::object& progress) {
  require_same_size(tree, dissimilarities);
  const DynamicCut settings{min_size, deep_split, named<Assign>(assign, std::array{"none", "branch", "any"}), top};
  std::vector<Id> clusters;
  run_job(pairs_of(tree) * (1 + dissimilarities.cost()), threads, progress,
          [&](Team& team) { clusters = dynamic_cut(tree, dissimilarities, settings, team); });
  return to_array<Id>(clusters);
}

Array<double> means_within(const Dissimilarities& dissimilarities, const Array<Id>& codes, Id count, int threads,
                           const py::object& progress) {
  const Index n = dissimilarities.size();
  std::vector<std::vector<Id>> clusters(count);
  for (Id i = 0; const Id code : view(codes, n)) {
    if (code != no_id) clusters.at(code).push_back(i);
    ++i;
  }
  std::vector<double> means;
  run_job(static_cast<double>(pair_count(n)) * (1 + dissimilarities.cost()), threads, progress,
          [&](Team& team) { means = ClusterDistances(dissimilarities, clusters, team).means_within(team); });
  return to_array<double>(means);
}

Array<double> reduce(const Hierarchy& tree, const Array<double>& leaf_values, const std::string& how) {
  const auto by = [&](auto combine) {
    return to_array<double>(tree.reduce(view(leaf_values, tree.leaves()), combine));
  };
  if (how == "sum") return by(std::plus{});
  if (how == "mean") return by([](double a, double b) { return a / 2 + b / 2; });
  if (how == "min") return by([](double a, double b) { return std::min(a, b); });
  if (how == "max") return by([](double a, double b) { return std::max(a, b); });
  throw std::invalid_argument("Values are combined by 'sum', 'mean', 'min' or 'max', not by '" + how + "'.");
}

Array<double> maxima(const Hierarchy& tree, const Array<double>& values) {
  return to_array<double>(subtree_maxima(tree, view(values, tree.rows())));
}

Array<Id> flat_clusters(const Hierarchy& tree, const Array<double>& values, double threshold,
                        std::optional<Index> most) {
  const auto criterion = view(values, tree.rows());
  return to_array<Id>(clusters_within(tree, criterion, most ? threshold_for_count(tree, criterion, *most) : threshold));
}

Array<double> inconsistent(const Hierarchy& tree, Index depth) {
  Array<double> statistics({Index{tree.rows()}, Index{4}});
  run_job(10.0 * tree.rows() * static_cast<double>(depth), 0, py::none(),
          [&, out = statistics.mutable_data()](Team& team) { inconsistency(tree, depth, out, team); });
  return statistics;
}

Array<double> cophenetic(const Hierarchy& tree, int threads, const py::object& progress) {
  require_memory(pairs_of(tree) * sizeof(double));
  Array<double> condensed(pair_count(tree.leaves()));
  run_job(pairs_of(tree), threads, progress,
          [&, out = condensed.mutable_data()](Team& team) { cophenetic_distances(tree, out, team); });
  return condensed;
}

double correlate(const Hierarchy& tree, const Array<double>& scores, const Dissimilarities& dissimilarities,
                 int threads, const py::object& progress) {
  require_same_size(tree, dissimilarities);
  double correlation = 0;
  run_job(pairs_of(tree) * (1 + dissimilarities.cost()), threads, progress,
          [&, values = view(scores, tree.rows())](Team& team) {
            correlation = correlate_with_distances(tree, values, dissimilarities, team);
          });
  return correlation;
}

double correlate_with_tree(const Hierarchy& tree, const Array<double>& scores, const Hierarchy& other,
                           const Array<double>& other_scores, const Array<Index>& partners, int threads,
                           const py::object& progress) {
  const auto ours = view(scores, tree.rows());
  const auto theirs = view(other_scores, other.rows());
  const auto matched = view_permutation(partners, tree, other);
  double correlation = 0;
  run_job(pairs_of(tree), threads, progress,
          [&](Team& team) { correlation = correlate_trees(tree, ours, other, theirs, matched, team); });
  return correlation;
}

Array<Index> same_clades(const Hierarchy& tree, const Hierarchy& other, const Array<Index>& partners) {
  return to_array<Index>(CladeMatcher(other, view_permutation(partners, tree, other)).match(linkage_of(tree).data()));
}

Array<double> optimally_ordered(const Hierarchy& tree, const Dissimilarities& dissimilarities, int threads,
                                const py::object& progress) {
  require_same_size(tree, dissimilarities);
  std::optional<Hierarchy> ordered;
  run_job(pairs_of(tree) * (10 + dissimilarities.cost()), threads, progress,
          [&](Team& team) { ordered = optimal_leaf_order(tree, dissimilarities, team); });
  return linkage_of(ordered.value());
}

Array<double> rotated(Hierarchy tree, const Array<Index>& targets) {
  rotate_towards(tree, view_permutation(targets, tree, tree));
  return linkage_of(tree);
}

py::tuple untangled(const Hierarchy& tree, const Hierarchy& other, const Array<Index>& partners, double power,
                    bool fixed, int threads, const py::object& progress) {
  const auto matched = view_permutation(partners, tree, other);
  std::optional<std::pair<Hierarchy, Hierarchy>> trees;
  run_job(1e3 * pairs_of(tree), threads, progress,
          [&](Team& team) { trees = untangle(tree, other, matched, power, fixed, team); });
  return py::make_tuple(linkage_of(trees.value().first), linkage_of(trees.value().second));
}

py::array pruned(const Hierarchy& tree, const Array<bool>& kept) {
  return to_array<double>(tree.pruned_linkage(view(kept, tree.leaves()))).attr("reshape")(-1, 4);
}

py::object decode_label(const NewickTree::Label& label) {
  if (!label) return py::none();
  const std::string_view bytes = *label;
  auto text = py::reinterpret_steal<py::object>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogatepass"));
  if (!text) throw py::error_already_set();
  return text;
}

py::dict parse_newick(std::string_view text, double bare_length, const py::function& refuse) {
  NewickTree tree;
  try {
    tree = read_newick(text, bare_length, [](const std::string& digits) {
      const double number = PyOS_string_to_double(digits.c_str(), nullptr, nullptr);
      if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) throw py::error_already_set();
      return number;
    });
  } catch (const BadNewick& error) {
    refuse(error.position, error.problem);
  }
  py::list labels;
  for (const auto& label : tree.labels) labels.append(decode_label(label));
  const Array<double> merges({static_cast<Index>(tree.merges.size()), Index{4}},
                             tree.merges.empty() ? nullptr : tree.merges[0].data());
  return py::dict("labels"_a = labels, "merges"_a = merges, "nearest"_a = tree.nearest, "furthest"_a = tree.furthest,
                  "extent"_a = tree.extent, "branches"_a = tree.branches, "bare_branches"_a = tree.bare_branches,
                  "bare_leaves"_a = tree.bare_leaves, "first_bare"_a = decode_label(tree.first_bare));
}

}  // namespace

void bind_trees(py::module_& module) {
  module.def("parse_newick", &parse_newick, "text"_a, "bare_length"_a, "refuse"_a);
  module.def("means_within", &means_within, "dissimilarities"_a, "codes"_a, "count"_a, "threads"_a, "progress"_a);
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
      .def("depths", [](const Hierarchy& tree) { return to_array<Index>(tree.depths()); })
      .def("leaf_order", [](const Hierarchy& tree) { return to_array<Index>(tree.leaf_order()); })
      .def("rows_between_leaves", [](const Hierarchy& tree) { return to_array<Index>(tree.rows_between_leaves()); })
      .def("cut", &cut, "merges"_a, "min_size"_a, "like_scipy"_a, "threads"_a, "progress"_a)
      .def("cut_by_size", &cut_by_size, "max_size"_a, "min_size"_a)
      .def("cut_dynamic", &cut_dynamic, "dissimilarities"_a, "min_size"_a, "deep_split"_a, "assign"_a, "top"_a,
           "threads"_a, "progress"_a)
      .def("reduce", &reduce, "leaf_values"_a, "how"_a)
      .def("subtree_maxima", &maxima, "values"_a)
      .def("flat_clusters", &flat_clusters, "criterion"_a, "threshold"_a = 0.0, "most"_a = py::none())
      .def("inconsistent", &inconsistent, "depth"_a)
      .def("cophenetic", &cophenetic, "threads"_a, "progress"_a)
      .def("correlate", &correlate, "scores"_a, "dissimilarities"_a, "threads"_a, "progress"_a)
      .def("correlate_with_tree", &correlate_with_tree, "scores"_a, "other"_a, "other_scores"_a, "partners"_a,
           "threads"_a, "progress"_a)
      .def("same_clades", &same_clades, "other"_a, "partners"_a)
      .def("linkage", &linkage_of)
      .def("newick_template", &newick_template, "binary"_a)
      .def("optimally_ordered", &optimally_ordered, "dissimilarities"_a, "threads"_a, "progress"_a)
      .def("rotated", &rotated, "targets"_a)
      .def("untangled", &untangled, "other"_a, "partners"_a, "power"_a, "fixed"_a, "threads"_a, "progress"_a)
      .def("pruned", &pruned, "kept"_a);
}

}  // namespace fasthclust
