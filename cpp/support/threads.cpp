#include "support/threads.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <list>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "support/resources.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __linux__
#include <sched.h>
#endif

namespace fasthclust {
namespace {

#ifdef _OPENMP

int usable_cores() { return std::min(omp_get_max_threads(), omp_get_num_procs()); }
int thread_limit() { return omp_get_thread_limit(); }

#else

int setting(const char* name) {
  const char* text = std::getenv(name);
  const long value = text == nullptr ? 0 : std::strtol(text, nullptr, 10);
  constexpr long most = std::numeric_limits<int>::max();
  return static_cast<int>(value > 0 ? std::min(value, most) : most);
}

int usable_cores() {
  int cores = std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
#ifdef __linux__
  if (cpu_set_t mask; sched_getaffinity(0, sizeof(mask), &mask) == 0) cores = CPU_COUNT(&mask);
#endif
  return std::min(cores, setting("OMP_NUM_THREADS"));
}

int thread_limit() { return setting("OMP_THREAD_LIMIT"); }

#endif

// The calling thread is the first of them. It is a fresh one, so OpenMP makes a new pool, where an old one would hang
// in a forked child.
void run_on_threads(int count, const std::function<void(int)>& body) {
#ifdef _OPENMP
  // libgomp ends the process when a thread fails to start, so near a limit they are started one by one.
  if (count == 1 || threads_are_plentiful(count)) {
#pragma omp parallel num_threads(count)
    {
      spread_over_places();
      body(omp_get_thread_num());
    }
    return;
  }
#endif
  std::list<std::future<void>> others;
  for (int thread = 1; thread < count; ++thread) {
    auto& started = others.emplace_back();
    started = start_thread([&body, thread] { body(thread); });
    if (!started.valid()) break;
  }
  body(0);
}

}  // namespace

void spread_over_places() {
#if defined(_OPENMP) && defined(__linux__)
  if (omp_get_proc_bind() == omp_proc_bind_false) return;
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &mask);
  }
  sched_setaffinity(0, sizeof(mask), &mask);
#endif
}

bool threads_use_openmp() {
#ifdef _OPENMP
  return true;
#else
  return false;
#endif
}

int default_threads() {
  return static_cast<int>(std::min<double>(std::min(usable_cores(), thread_limit()), std::ceil(cpu_quota())));
}

int allowed_threads(int wanted) {
  // A stack, and the arena that glibc reserves for a thread's allocations. Most of the room is left to the job.
  constexpr double addresses_per_thread = (8 + 64) << 20;
  constexpr double share_for_threads = 0.25;
  const double affordable = share_for_threads * free_address_space() / addresses_per_thread;
  return static_cast<int>(std::min<double>(std::min(wanted, thread_limit()), affordable));
}

std::future<void> start_thread(std::function<void()> body) {
  try {
    return std::async(std::launch::async, [body = std::move(body)] {
      spread_over_places();
      body();
    });
  } catch (const std::system_error&) {
    return {};
  }
}

std::future<void> start_threads(int count, std::function<void(int)> body) {
  if (count == 0) return {};
  return start_thread([count, body = std::move(body)] { run_on_threads(count, body); });
}

}  // namespace fasthclust
