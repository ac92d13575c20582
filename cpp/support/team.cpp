#include "support/team.hpp"

#include <chrono>
#include <cmath>
#include <future>
#include <memory>
#include <thread>
#include <utility>

#include "support/resources.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace fasthclust {
namespace {

using namespace std::chrono_literals;

// Spins until `done()`, for at most `patience`, and says whether it happened.
template <class Done>
bool spin_until(const Done& done, std::chrono::microseconds patience) {
  if (done()) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

#ifdef _OPENMP

bool Team::has_openmp() { return true; }

int Team::default_size() {
  const double threads = std::min(omp_get_max_threads(), omp_get_num_procs());
  return static_cast<int>(std::min(threads, std::ceil(cpu_quota())));
}

#else

bool Team::has_openmp() { return false; }

int Team::default_size() { return 1; }

#endif

// The job gets a fresh thread, which leaves the caller free to watch for signals.
void Team::run(int threads, const std::function<void(Team&)>& job, const std::function<void(double)>& watch) {
  Team team(has_openmp() ? threads : 1);
  auto finished = std::async(std::launch::async, [&] { team.lead(job); });
  try {
    while (finished.wait_for(25ms) != std::future_status::ready) watch(team.progress_);
  } catch (...) {
    team.cancelled_ = true;
    throw;  // The future's destructor waits for the job to unwind.
  }
  finished.get();
}

// The helpers are an OpenMP team on a fresh thread. That gives them a new pool, where an old one would hang in a forked
// child. The leader stays outside, as OpenMP's barriers spin for milliseconds when two threads share a core.
void Team::lead(const std::function<void(Team&)>& job) {
#ifdef _OPENMP
  std::future<void> helpers;  // Its destructor waits for them.
  if (size() > 1) {
    helpers = std::async(std::launch::async, [this] {
#pragma omp parallel num_threads(size() - 1)
      help(omp_get_thread_num() + 1);
    });
  }
#endif
  const auto dismiss = [](Team* team) {
    team->dismissed_ = true;
    team->announce();
  };
  const std::unique_ptr<Team, decltype(dismiss)> dismissal(this, dismiss);
  job(*this);
}

void Team::announce() {
  ++announcements_;
  if (sleepers_ > 0) announcements_.notify_all();
}

void Team::share(const Loop& loop) {
  loop_ = loop;
  for (int thread = 0; thread < size(); ++thread) cursors_[thread].next.store(thread, std::memory_order_relaxed);
  wanted_.store(loop.count, std::memory_order_relaxed);
  open_ = true;
  announce();
  work(0);
  open_ = false;
  // A helper that takes this long may be waiting for our core.
  while (!spin_until([&] { return helping_ == 0; }, 50us)) std::this_thread::yield();
  if (failed_) {
    failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void Team::work(int thread) {
  try {
    for (int turn = 0; turn < size(); ++turn) {
      std::atomic<Index>& next = cursors_[(thread + turn) % size()].next;
      while (next.load(std::memory_order_relaxed) < loop_.count && !failed_.load(std::memory_order_relaxed)) {
        const Index task = next.fetch_add(size(), std::memory_order_relaxed);
        if (task >= loop_.count) break;
        checkpoint();
        loop_.call(loop_.state, task, thread);
      }
    }
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
}

void Team::help(int thread) {
  for (int seen = 0; !dismissed_;) {
    if (!spin_until([&] { return announcements_ != seen; }, 200us)) {
      ++sleepers_;
      announcements_.wait(seen);
      --sleepers_;
    }
    seen = announcements_;
    if (thread >= wanted_.load(std::memory_order_relaxed)) continue;  // Joining would only slow the others.
    // The leader closes a loop before it reads `helping_`, so a loop that is open now stays valid until we leave.
    ++helping_;
    if (open_) work(thread);
    --helping_;
  }
}

}  // namespace fasthclust
