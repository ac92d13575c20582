#include "support/team.hpp"

#include <chrono>
#include <future>
#include <memory>
#include <span>
#include <thread>
#include <utility>

#include "support/prefetch.hpp"
#include "support/threads.hpp"

namespace fasthclust {
namespace {

using namespace std::chrono_literals;

constexpr auto watch_interval = 25ms;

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

bool Team::has_openmp() { return threads_use_openmp(); }

int Team::default_size() { return default_threads(); }

// The job gets a fresh thread, which leaves the caller free to watch for signals.
void Team::run(int threads, const std::function<void(Team&)>& job, const std::function<void(double)>& watch) {
  const int allowed = allowed_threads(threads);
  Team team(std::max(allowed, 1));
  auto finished = allowed > 0 ? start_thread([&] { team.lead(job); }) : std::future<void>();
  if (!finished.valid()) {
    Team alone;
    alone.watch_ = &watch;
    alone.needs_attention_ = true;
    job(alone);
    return;
  }
  try {
    while (finished.wait_for(watch_interval) != std::future_status::ready) watch(team.progress_);
  } catch (...) {
    team.needs_attention_ = true;
    throw;  // The future's destructor waits for the job to unwind.
  }
  finished.get();
}

void Team::attend() {
  if (watch_ == nullptr) throw Cancelled();
  if (std::chrono::steady_clock::now() - last_watched_ < watch_interval) return;
  const auto* watch = std::exchange(watch_, nullptr);  // If it throws, the job stays cancelled.
  (*watch)(progress_);
  watch_ = watch;
  last_watched_ = std::chrono::steady_clock::now();
}

// The leader stays outside the helpers' OpenMP team, whose barriers spin for milliseconds when two threads share a
// core. It does the work of any helper that fails to start.
void Team::lead(const std::function<void(Team&)>& job) {
  [[maybe_unused]] const auto helpers = start_threads(size() - 1, [this](int helper) { help(helper + 1); });
  const auto dismiss = [](Team* team) {
    for (Mailbox& mailbox : team->mailboxes_) {
      mailbox.status = Mailbox::dismissed;
      mailbox.status.notify_one();
    }
  };
  const std::unique_ptr<Team, decltype(dismiss)> dismissal(this, dismiss);
  job(*this);
}

void Team::share(int count, const Work& work) {
  const auto mailboxes = std::span(mailboxes_).first(count - 1);
  for (Mailbox& mailbox : mailboxes) {
    mailbox.work = work;
    mailbox.status.store(Mailbox::posted, std::memory_order_release);
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
  for (Mailbox& mailbox : mailboxes) {
    if (mailbox.asleep) mailbox.status.notify_one();
  }
  attempt(work, 0);
  for (int t = 1; t < count; ++t) {
    auto& status = mailboxes[t - 1].status;
    auto seen = status.load();
    if (seen == Mailbox::posted && status.compare_exchange_strong(seen, Mailbox::empty)) attempt(work, t);
  }
  for (Mailbox& mailbox : mailboxes) {
    // A helper that takes this long may be waiting for our core.
    while (!spin_until([&] { return mailbox.status == Mailbox::empty; }, 50us)) std::this_thread::yield();
  }
  if (failed_) {
    failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void Team::deal(Index count, const void* state, void (*call)(const void*, Index, int)) {
  const auto threads = static_cast<int>(std::min<Index>(count, size()));
  for (int thread = 0; thread < threads; ++thread) cursors_[thread].next.store(thread, std::memory_order_relaxed);
  for_each_share(threads, [=, this](int thread) {
    for (int turn = 0; turn < threads; ++turn) {
      std::atomic<Index>& next = cursors_[(thread + turn) % threads].next;
      while (next.load(std::memory_order_relaxed) < count && !failed_.load(std::memory_order_relaxed)) {
        const Index task = next.fetch_add(threads, std::memory_order_relaxed);
        if (task >= count) break;
        checkpoint();
        call(state, task, thread);
      }
    }
  });
}

void Team::attempt(const Work& work, int share) {
  try {
    work.call(work.state, share);
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
}

void Team::help(int thread) {
  Mailbox& mailbox = mailboxes_[thread - 1];
  Work last{};
  for (;;) {
    if (!spin_until([&] { return mailbox.status != Mailbox::empty; }, 200us)) {
      mailbox.asleep = true;
      mailbox.status.wait(Mailbox::empty);
      mailbox.asleep = false;
    }
    // The state is likely to be where it last was, and can travel while we claim the work.
    prefetch_range(last.state, last.bytes);
    auto seen = Mailbox::posted;
    if (mailbox.status.compare_exchange_strong(seen, Mailbox::taken)) {
      last = mailbox.work;
      prefetch_range(last.state, last.bytes);
      attempt(last, thread);
      mailbox.status.store(Mailbox::empty, std::memory_order_release);
    } else if (seen == Mailbox::dismissed) {
      return;
    }
  }
}

}  // namespace fasthclust
