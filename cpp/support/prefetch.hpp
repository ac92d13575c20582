#pragma once

#include "support/types.hpp"

namespace fasthclust {

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

// Calls use(k, *address(k)) for k in [0, count), with enough loads in flight to hide the latency of memory.
template <class Address, class Use>
void read_scattered(Index count, const Address& address, const Use& use) {
  constexpr Index ahead = 48;
  for (Index k = 0; k < count && k < ahead; ++k) prefetch(address(k));
  Index k = 0;
  for (; k + ahead < count; ++k) {
    prefetch(address(k + ahead));
    use(k, *address(k));
  }
  for (; k < count; ++k) use(k, *address(k));
}

}  // namespace fasthclust
