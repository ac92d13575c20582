#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <functional>

#include "support/team.hpp"

namespace fasthclust {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Runs `job` without the GIL. `nanoseconds` is a rough guess at its time on one core: a short job runs on the
// calling thread, and a long one gets `threads` threads (0 for the default), stops at Ctrl-C, and passes the share
// that is done to `progress`, unless that is None.
void run_job(double nanoseconds, int threads, const py::object& progress, const std::function<void(Team&)>& job);

void bind_distances(py::module_& module);
void bind_clustering(py::module_& module);
void bind_trees(py::module_& module);
void bind_judging(py::module_& module);

}  // namespace fasthclust
