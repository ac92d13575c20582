#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "support/types.hpp"

namespace fasthclust {

struct ReleasePages {
  std::size_t bytes = 0;
  void operator()(void* memory) const;
};

// Aligned to a cache line. Large blocks sit on huge pages, and cost memory only where they are touched.
std::unique_ptr<void, ReleasePages> allocate_pages(std::size_t bytes);

// An array that is not initialised, so that the threads that fill it also take its page faults.
template <class T>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) : memory_(allocate_pages(static_cast<std::size_t>(size) * sizeof(T))), size_(size) {}
  Buffer(Index size, const T& value) : Buffer(size) { std::uninitialized_fill_n(data(), size, value); }

  Index size() const { return size_; }
  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  T& operator[](Index i) { return data()[i]; }
  const T& operator[](Index i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }

 private:
  std::unique_ptr<void, ReleasePages> memory_;
  Index size_ = 0;
};

}  // namespace fasthclust
