// What the machine and its container allow this process to use.
#pragma once

#include <stdexcept>

namespace fasthclust {

// The container's CPU quota in cores, or infinity.
double cpu_quota();

// Bytes that can be touched without waking the kernel's killer, or infinity where the system does not say.
double available_memory();

// Python sees a MemoryError.
class TooLarge : public std::runtime_error {
 public:
  TooLarge(double needed, double available);
};

// Throws TooLarge unless `bytes` more fit. Small requests cost nothing.
void require_memory(double bytes);

bool fits_in_memory(double bytes);

}  // namespace fasthclust
