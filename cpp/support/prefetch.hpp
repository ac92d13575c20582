#pragma once

#include <cstddef>

#include "support/types.hpp"

namespace fasthclust {

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, 3);
#endif
}

inline void prefetch_range(const void* address, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += 64) prefetch(static_cast<const char*>(address) + offset);
}

// Calls use(k, *address(k)) for k in [0, count). If the lines are `distant`, asking for them ahead keeps more
// misses in flight than loads alone would.
template <class Address, class Use>
void read_scattered(bool distant, Index count, const Address& address, const Use& use) {
  constexpr Index ahead = 64;
  Index k = 0;
  if (distant) {
    for (Index first = 0; first < ahead && first < count; ++first) prefetch(address(first));
    for (; k + ahead < count; ++k) {
      prefetch(address(k + ahead));
      use(k, *address(k));
    }
  }
  for (; k < count; ++k) use(k, *address(k));
}

}  // namespace fasthclust
