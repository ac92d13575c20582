// What the machine and its container allow this process to use.
#pragma once

#include <stdexcept>
#include <string>

namespace fasthclust {

// The container's CPU quota in cores, or infinity.
double cpu_quota();

// Bytes that can be touched without waking the kernel's killer, or infinity where the system does not say.
// Tests pass a `root` that holds a made-up /proc and /sys.
double available_memory(const std::string& root = "/");

// Bytes that can still be mapped under RLIMIT_AS and RLIMIT_DATA, or infinity.
double free_address_space();

// Whether every limit that the system reports leaves a wide margin after `count` more threads.
bool threads_are_plentiful(int count);

// Python sees a MemoryError.
class TooLarge : public std::runtime_error {
 public:
  TooLarge(double needed, double available);
};

// Throws TooLarge unless `bytes` more fit. Small requests cost nothing.
void require_memory(double bytes);

bool fits_in_memory(double bytes);

}  // namespace fasthclust
