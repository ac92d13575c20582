#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string_view>

#include "formulas/lance_williams.hpp"
#include "support/team.hpp"

namespace fasthclust {

namespace py = pybind11;

// An array that was unpickled in place, as Dask's are, may be misaligned. It is then copied.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

template <class T, int Flags>
std::span<const T> span_of(const py::array_t<T, Flags>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

// Runs `job` without the GIL. `nanoseconds` is a rough guess at its time on one core: a short job runs on the
// calling thread, and a long one gets `threads` threads (0 for the default), stops at Ctrl-C, and passes the share
// that is done to `progress`, unless that is None.
void run_job(double nanoseconds, int threads, const py::object& progress, const std::function<void(Team&)>& job);

// `names` are in the order of the enumeration.
template <class Enum, std::size_t Count>
Enum named(std::string_view name, const std::array<const char*, Count>& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw py::value_error("unknown name " + std::string(name));
  return static_cast<Enum>(found - names.begin());
}

Update rule_named(std::string_view method);

void bind_distances(py::module_& module);
void bind_clustering(py::module_& module);
void bind_graphs(py::module_& module);
void bind_search(py::module_& module);
void bind_trees(py::module_& module);
void bind_networks(py::module_& module);
void bind_validation(py::module_& module);

}  // namespace fasthclust
