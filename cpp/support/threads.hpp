// Starting threads, and how many to start. A thread that the system refuses is never an error.
#pragma once

#include <functional>
#include <future>

namespace fasthclust {

bool threads_use_openmp();

// What OpenMP's settings, the CPU affinity and the container's quota allow the calling thread now.
int default_threads();

// `wanted`, or fewer under OMP_THREAD_LIMIT or a limit on the address space. It may be 0.
int allowed_threads(int wanted);

// Under OMP_PROC_BIND, libgomp pins the thread that loaded it, and each that starts a team, to the first place. New
// threads inherit that, so ours would share one core. This lets the calling thread run in any of the places.
void spread_over_places();

// The future's destructor waits for the thread. It is not valid if the thread could not start.
std::future<void> start_thread(std::function<void()> body);

// Calls body(t) on a new thread for each t in [0, count), or for as many as can start. `body` must not throw.
std::future<void> start_threads(int count, std::function<void(int)> body);

}  // namespace fasthclust
