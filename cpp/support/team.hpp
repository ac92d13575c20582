// Threads, cancellation and progress. All use of OpenMP is in threads.cpp.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <vector>

#include "support/types.hpp"

namespace fasthclust {

// Thrown inside a job whose caller has given up on it.
struct Cancelled : std::exception {};

// The threads of one job. The leader runs the algorithm, and the others help with its loops.
//
// A loop has no barrier: the leader waits only for tasks that a helper has begun, and does the rest itself.
// So a loop of a few microseconds is worth sharing, and a helper that loses its core holds nobody up for long.
class Team {
 public:
  // A team of the calling thread alone.
  Team() = default;

  // Runs `job` on up to `threads` threads, and calls `watch` on the calling thread every few milliseconds with
  // the share of the work that is done. An exception from either stops the job and is passed on. Where the system
  // has no room for that many threads, the job gets fewer, down to the calling thread alone.
  static void run(int threads, const std::function<void(Team&)>& job, const std::function<void(double)>& watch);

  // What OpenMP's settings, the CPU affinity and the container's quota allow the calling thread now.
  static int default_size();

  static bool has_openmp();

  // A team of the calling thread alone, for a part of this job. It stops with the job, and its reports go nowhere.
  Team solo() const { return Team(*whole_, Part{}); }

  int size() const { return static_cast<int>(mailboxes_.size()) + 1; }

  // Calls body(share) for each share in [0, count), where count <= size(). Thread t does share t, unless it is late and
  // the leader does. Only the leader may call this, and not from inside a share or a task.
  //
  // Each cache line that passes between two cores can cost 0.2 microseconds. A helper fetches all of `body` at once, so
  // the shortest loops should capture by value.
  template <class Body>
  void for_each_share(int count, const Body& body) {
    if (count == 1) return body(0);
    share(count, {[](const void* state, int t) { (*static_cast<const Body*>(state))(t); }, &body, sizeof(Body)});
  }

  // Calls body(task, thread) for each task in [0, count), with thread in [0, size()). Thread t takes the tasks
  // t, t + size(), ... in order before it takes another's, so repeated loops find their data in the same cache.
  // A task should last well under 0.1 s.
  template <class Body>
  void for_each(Index count, const Body& body) {
    if (count > 1 && size() > 1) {
      deal(count, &body,
           [](const void* state, Index task, int thread) { (*static_cast<const Body*>(state))(task, thread); });
      return;
    }
    for (Index task = 0; task < count; ++task) {
      checkpoint();
      body(task, 0);
    }
  }

  // Calls body(begin, end, thread) for consecutive ranges of `grain` items.
  template <class Body>
  void for_ranges(Index count, Index grain, const Body& body) {
    for_each(ceil_div(count, grain),
             [&](Index task, int thread) { body(task * grain, std::min(count, (task + 1) * grain), thread); });
  }

  // Any thread may call these, as often as it likes.
  void checkpoint() const {
    if (whole_->needs_attention_.load(std::memory_order_relaxed)) whole_->attend();
  }
  void report(double share_done) {
    progress_.store(stage_begin_ + share_done * (stage_end_ - stage_begin_), std::memory_order_relaxed);
  }

  // The reports that follow are of a stage that takes this share of what is left of the job.
  void begin_stage(double share) {
    stage_begin_ = progress_;
    stage_end_ = stage_begin_ + share * (1 - stage_begin_);
  }

 private:
  struct Work {
    void (*call)(const void* state, int share);
    const void* state;
    std::size_t bytes;  // of the state
  };
  // All that passes between the leader and one helper, in one cache line.
  struct alignas(128) Mailbox {
    enum Status : int { empty, posted, taken, dismissed };  // NOLINT(performance-enum-size): a futex is an int
    std::atomic<Status> status = empty;
    std::atomic<bool> asleep = false;
    Work work{};
  };
  struct alignas(128) Cursor {
    std::atomic<Index> next;
  };
  struct Part {};

  explicit Team(int threads) : mailboxes_(threads - 1), cursors_(threads) {}
  Team(Team& whole, Part) : whole_(&whole) {}
  void attend();
  void lead(const std::function<void(Team&)>& job);
  void share(int count, const Work& work);
  void deal(Index count, const void* state, void (*call)(const void*, Index, int));
  void attempt(const Work& work, int share);
  void help(int thread);

  std::vector<Mailbox> mailboxes_;  // from thread 1 on
  std::vector<Cursor> cursors_;
  Team* whole_ = this;
  // Set when the job is cancelled, and throughout a job on the caller's thread, which has to call `watch_` itself.
  std::atomic<bool> needs_attention_ = false;
  const std::function<void(double)>* watch_ = nullptr;
  std::chrono::steady_clock::time_point last_watched_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  double stage_begin_ = 0;
  double stage_end_ = 1;
  alignas(64) std::atomic<double> progress_ = 0;
};

}  // namespace fasthclust
