#include "bindings/common.hpp"

namespace fasthclust {

Update rule_named(std::string_view method) {
  constexpr std::array names{"single",   "complete", "average", "weighted",   "ward",
                             "centroid", "median",   "ward.D",  "centroid.D", "median.D"};
  return named<Update>(method, names);
}

void run_job(double nanoseconds, int threads, const py::object& progress, const std::function<void(Team&)>& job) {
  constexpr double worth_new_threads = 6e5;
  const py::gil_scoped_release released;
  if (nanoseconds < worth_new_threads) {
    Team alone;
    job(alone);
    return;
  }
  Team::run(threads > 0 ? threads : Team::default_size(), job, [&](double share_done) {
    const py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(share_done);
  });
}

}  // namespace fasthclust
