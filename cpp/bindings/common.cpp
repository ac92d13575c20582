#include "bindings/common.hpp"

#include <chrono>
#include <exception>
#include <thread>

namespace fasthclust {
namespace {

// While Python exits, it ends a daemon thread that wants the GIL by unwinding its stack. Our destructors would then
// touch Python objects, or abort. So that thread sleeps here until the process ends, as it does from Python 3.14 on.
// `call` may use only Python's C interface, which throws nothing.
template <class Call>
void enter_python(const Call& call) {
  struct Guard {
    bool returned = false;
    ~Guard() {
      while (!returned) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } guard;
  call();
  guard.returned = true;
}

// False if a signal's handler or `progress` raised an exception, which is left set.
bool poll_python(PyObject* progress, double share_done) {
  if (PyErr_CheckSignals() != 0) return false;
  if (progress == Py_None) return true;
  PyObject* result = PyObject_CallFunction(progress, "d", share_done);
  Py_XDECREF(result);
  return result != nullptr;
}

}  // namespace

Update rule_named(std::string_view method) {
  constexpr std::array names{"single",   "complete", "average", "weighted",   "ward",
                             "centroid", "median",   "ward.D",  "centroid.D", "median.D"};
  return named<Update>(method, names);
}

void run_job(double nanoseconds, int threads, const py::object& progress, const std::function<void(Team&)>& job) {
  constexpr double worth_new_threads = 6e5;
  PyThreadState* const state = PyEval_SaveThread();
  bool raised = false;
  const auto watch = [&](double share_done) {
    enter_python([&] {
      PyEval_RestoreThread(state);
      raised = !poll_python(progress.ptr(), share_done);
      PyEval_SaveThread();
    });
    if (raised) throw Cancelled();
  };
  std::exception_ptr failure;
  try {
    if (nanoseconds < worth_new_threads) {
      Team alone;
      job(alone);
    } else {
      Team::run(threads > 0 ? threads : Team::default_size(), job, watch);
    }
  } catch (...) {
    failure = std::current_exception();
  }
  enter_python([&] { PyEval_RestoreThread(state); });
  if (raised) throw py::error_already_set();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace fasthclust
