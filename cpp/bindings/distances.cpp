#include "bindings/distances.hpp"

#include <cmath>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <type_traits>

#include "bindings/common.hpp"
#include "distance/features.hpp"
#include "distance/metrics.hpp"
#include "distance/pairwise.hpp"
#include "distance/sparse_metrics.hpp"
#include "distance/square_check.hpp"
#include "distance/stored_matrix.hpp"
#include "simd/dispatch.hpp"
#include "simd/distance_kernels.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

// An argument that is read in place, unless it is misaligned. It is bound without conversion of its type or layout.
template <class T>
using InPlace = py::array_t<T, int{py::array::c_style} | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

// Magnitudes between these can be subtracted, squared and summed without rescaling.
constexpr double least_plain = 0x1p-200;
constexpr double greatest_plain = 0x1p200;

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

// Ties the arrays that a source reads to its lifetime. pybind11 3.1's keep_alive on a result crashes when the
// arguments do not match an overload.
py::object owning(std::unique_ptr<Dissimilarities> source, const py::object& arrays) {
  py::object result = py::cast(std::move(source));
  result.attr("_arrays") = arrays;
  return result;
}

Magnitudes magnitudes_of(const InPlace<double>& values) {
  return kernels<DistanceKernels>().magnitudes(values.data(), values.size());
}

template <class T>
Observations observations_of(const InPlace<T>& values) {
  require(values.ndim() == 2 && values.size() > 0, "The table must have rows and columns.");
  require(values.shape(0) <= std::numeric_limits<Id>::max() / 2, "The table has too many rows.");
  Observations table{.size = values.shape(0), .features = values.shape(1)};
  if constexpr (std::is_same_v<T, double>) {
    table.values = values.data();
  } else {
    constexpr Element whole = std::is_signed_v<T> ? Element::int8 : Element::uint8;
    table.narrow = {values.data(), std::is_same_v<T, float> ? Element::float32 : whole, table.features};
  }
  return table;
}

template <class T>
py::object metric(const InPlace<T>& values, std::string_view name, const std::optional<InPlace<double>>& weights,
                  const std::optional<InPlace<double>>& spread, bool has_missing, double power, bool has_ties,
                  int exponent, int threads) {
  Observations table = observations_of(values);
  require(weights ? weights->size() == table.features : !has_missing, "There must be one weight for each feature.");
  const Index spread_size = name == "seuclidean"    ? table.features
                            : name == "mahalanobis" ? table.features * table.features
                                                    : 0;
  require((spread ? spread->size() : 0) == spread_size, "The variances or covariances do not fit the features.");
  table.has_missing = has_missing;
  table.weights = weights ? weights->data() : nullptr;
  const MetricOptions options{power, spread ? spread->data() : nullptr, has_ties, exponent};
  const double per_value = name == "spearman" || name == "bicor" ? 40 : 2;
  std::unique_ptr<Dissimilarities> source;
  run_job(per_value * static_cast<double>(values.size()), threads, py::none(),
          [&](Team& team) { source = make_metric(name, table, options, team); });
  return owning(std::move(source), py::make_tuple(values, weights, spread));
}

py::object sparse_metric(const InPlace<Index>& starts, const InPlace<Id>& columns, const InPlace<double>& values,
                         Index width, std::string_view name, const Array<double>& weights, int threads) {
  SparseRows rows{0, span_of(starts), span_of(columns), span_of(values)};
  require(rows.size() > 0 && rows.size() <= std::numeric_limits<Id>::max() / 2 && rows.starts.front() == 0 &&
              std::ranges::is_sorted(rows.starts) && rows.starts.back() == columns.size() &&
              values.size() == columns.size() && values.size() > 0,
          "The rows of the sparse table do not fit its entries.");
  const auto [least, greatest] = std::ranges::minmax(rows.columns);
  require(least >= 0 && greatest < std::min<Index>(width, std::numeric_limits<Id>::max() / 2),
          "The entries of the sparse table do not fit its width.");
  require(weights.size() == 0 || weights.size() == width, "There must be one weight for each feature.");
  rows.features = Index{greatest} + 1;
  std::unique_ptr<Dissimilarities> source;
  run_job(10.0 * static_cast<double>(values.size()), threads, py::none(),
          [&](Team& team) { source = make_sparse_metric(name, rows, width, span_of(weights), team); });
  return owning(std::move(source), py::make_tuple(starts, columns, values));
}

template <class T>
py::object stored(const InPlace<T>& values, Index size, bool symmetric) {
  using Layout = StoredMatrix::Layout;
  const bool condensed = values.ndim() == 1;
  require(size > 0 && size <= std::numeric_limits<Id>::max() / 2 &&
              values.size() == (condensed ? pair_count(size) : size * size),
          "The matrix does not fit the number of observations.");
  const Layout layout = condensed ? Layout::condensed : symmetric ? Layout::symmetric : Layout::upper;
  return owning(std::make_unique<StoredMatrix>(values.data(), size, layout), values);
}

py::tuple near_one(const InPlace<double>& values) {
  const Observations table = observations_of(values);
  Array<double> scaled({table.size, table.features});
  return py::make_tuple(scaled, bring_near_one(table, scaled.mutable_data()));
}

py::tuple without_units(const Array<double>& values) {
  const Index size = values.ndim() == 2 ? values.shape(0) : 0;
  require(size > 0 && values.shape(1) == size, "The matrix must be square.");
  Array<double> matrix({size, size});
  Array<double> units(size);
  free_of_units({values.data(), size, size}, matrix.mutable_data(), units.mutable_data());
  return py::make_tuple(matrix, units);
}

Array<double> whitened(const InPlace<double>& values, const Array<double>& units, const Array<double>& eigenvalues,
                       const Array<double>& eigenvectors, int threads) {
  const Observations table = observations_of(values);
  const Index features = table.features;
  require(units.size() == features && eigenvalues.size() == features && eigenvectors.size() == features * features,
          "The spectrum does not fit the features.");
  Array<double> points({table.size, features});
  double* out = points.mutable_data();
  run_job(0.1 * static_cast<double>(values.size() * features), threads, py::none(),
          [&](Team& team) { whiten(table, units.data(), eigenvalues.data(), eigenvectors.data(), out, team); });
  return points;
}

template <class T>
py::tuple asymmetry(const InPlace<T>& values, int threads) {
  require(values.ndim() == 2 && values.size() > 0 && values.shape(0) == values.shape(1), "The matrix must be square.");
  const Index size = values.shape(0);
  SquareCheck check;
  run_job(0.5 * static_cast<double>(values.size()), threads, py::none(),
          [&](Team& team) { check = check_square(values.data(), size, team); });
  return py::make_tuple(check.asymmetry, check.row, check.column);
}

template <class... T>
void bind_metric(py::module_& module) {
  (module.def("metric", &metric<T>, py::arg("values").noconvert(), py::arg("name"), py::arg("weights").noconvert(),
              py::arg("spread").noconvert(), py::arg("has_missing"), py::arg("power"), py::arg("has_ties"),
              py::arg("exponent"), py::arg("threads")),
   ...);
}

template <class T>
void bind_matrices(py::module_& module) {
  module.def("stored", &stored<T>, py::arg("values").noconvert(), py::arg("size"), py::arg("symmetric") = false);
  module.def("asymmetry", &asymmetry<T>, py::arg("values").noconvert(), py::arg("threads"));
}

Array<double> condensed(const Dissimilarities& source, int threads, const py::object& progress) {
  const Index pairs = pair_count(source.size());
  require_memory(8.0 * static_cast<double>(pairs));
  Array<double> result(pairs);
  double* out = result.mutable_data();
  run_job((source.cost() + 0.5) * static_cast<double>(pairs), threads, progress, [&](Team& team) {
    pairwise(source, out, team, 1);
    if (source.exponent() == 0) return;
    team.for_ranges(pairs, 1 << 16, [&](Index begin, Index end, int) {
      for (double& value : std::span(out + begin, out + end)) {
        const double scaled = std::ldexp(value, source.exponent());
        if (std::isfinite(value) && value != 0 && (std::isinf(scaled) || scaled == 0)) {
          throw std::overflow_error("The distances lie outside the range of float64. Rescale the data.");
        }
        value = scaled;
      }
    });
  });
  return result;
}

py::object plain_condensed(py::handle data, std::string_view name) {
  const auto source = plain_source(data, name);
  if (!source || source->stored() != nullptr) return py::none();
  return condensed(*source, 0, py::none());
}

}  // namespace

std::unique_ptr<Dissimilarities> plain_source(py::handle data, std::string_view metric) {
  constexpr Index most_rows = 500;
  // A subclass may hold a mask.
  if (Py_TYPE(data.ptr()) != py::detail::npy_api::get().PyArray_Type_ || !InPlace<double>::check_(data)) return nullptr;
  const auto values = py::reinterpret_borrow<InPlace<double>>(data);
  const bool aligned = (values.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_) != 0;
  if (!aligned || values.size() == 0 || values.size() > pair_count(most_rows)) return nullptr;
  if (values.ndim() == 1) {
    const auto size = static_cast<Index>(std::sqrt(2.0 * static_cast<double>(values.size()))) + 1;
    if (pair_count(size) != values.size()) return nullptr;
    return std::make_unique<StoredMatrix>(values.data(), size, StoredMatrix::Layout::condensed);
  }
  if (values.ndim() != 2 || values.shape(0) < 2 || values.shape(0) > most_rows) return nullptr;
  const Magnitudes sizes = magnitudes_of(values);
  const bool in_range = !sizes.has_nan && sizes.least >= least_plain && sizes.greatest <= greatest_plain;
  // A square one might be a distance matrix.
  if (!in_range || values.shape(0) == values.shape(1)) return nullptr;
  const Observations table = observations_of(values);
  Team alone;
  return make_metric(metric, table, {.has_ties = metric == "jensenshannon" && has_few_values(table)}, alone);
}

void bind_distances(py::module_& module) {
  py::class_<Dissimilarities>(module, "Dissimilarities", py::dynamic_attr())
      .def_property_readonly("size", &Dissimilarities::size);

  module.attr("plain_range") = py::make_tuple(least_plain, greatest_plain);
  module.def(
      "magnitudes",
      [](const InPlace<double>& values) {
        const Magnitudes sizes = magnitudes_of(values);
        return py::make_tuple(sizes.least, sizes.greatest, sizes.has_nan);
      },
      py::arg("values").noconvert());
  bind_metric<double, float, std::uint8_t, std::int8_t>(module);
  module.def(
      "has_few_values", [](const InPlace<double>& values) { return has_few_values(observations_of(values)); },
      py::arg("values").noconvert());
  module.def("sparse_metric", &sparse_metric, py::arg("starts").noconvert(), py::arg("columns").noconvert(),
             py::arg("values").noconvert(), py::arg("width"), py::arg("name"), py::arg("weights"), py::arg("threads"));
  module.def("near_one", &near_one, py::arg("values").noconvert());
  module.def("without_units", &without_units, py::arg("matrix"));
  module.def("whitened", &whitened, py::arg("values").noconvert(), py::arg("units"), py::arg("eigenvalues"),
             py::arg("eigenvectors"), py::arg("threads"));
  module.def("plain_condensed", &plain_condensed, py::arg("data"), py::arg("metric"));
  bind_matrices<double>(module);
  bind_matrices<float>(module);
  module.def("condensed", &condensed, py::arg("source"), py::arg("threads"), py::arg("progress"));
}

}  // namespace fasthclust
