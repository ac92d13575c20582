// Atomic access to plain arrays, for the loops in which threads lower shared values.
#pragma once

#include <atomic>

namespace fasthclust {

// std::atomic_ref is missing from Apple's standard library. A lock-free std::atomic has the layout of its value.
template <class T>
  requires(std::atomic<T>::is_always_lock_free && sizeof(std::atomic<T>) == sizeof(T))
std::atomic<T>& as_atomic(T& value) {
  return reinterpret_cast<std::atomic<T>&>(value);
}

template <class T>
T atomic_read(T& shared) {
  return as_atomic(shared).load(std::memory_order_relaxed);
}

template <class T>
void atomic_min(T& shared, T value) {
  T seen = atomic_read(shared);
  while (value < seen && !as_atomic(shared).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

}  // namespace fasthclust
