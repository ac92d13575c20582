#include "support/resources.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/types.hpp"

#ifdef __linux__
#include <sys/resource.h>
#endif

namespace fasthclust {
namespace {

using std::filesystem::path;

// The number after the word `key` in a file, or its first word. Empty for a missing file and for "max".
std::optional<double> read_number(const path& file, const std::string& key = "") {
  std::ifstream stream(file);
  std::string word;
  while (word != key && stream >> word) {
  }
  double value = 0;
  return stream >> value ? std::optional(value) : std::nullopt;
}

// This process's control groups for one controller, in versions 1 and 2, and all their ancestors.
std::vector<path> control_groups(const std::string& controller, const path& root = "/") {
  std::vector<path> folders;
  std::ifstream stream(root / "proc/self/cgroup");
  for (std::string line; std::getline(stream, line);) {
    const auto first = line.find(':') + 1;
    const auto second = line.find(':', first);
    const std::string controllers = line.substr(first, second - first);
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    folders.push_back(root / "sys/fs/cgroup" / controllers);
    for (const path& part : path(line.substr(second + 1)).relative_path()) folders.push_back(folders.back() / part);
  }
  return folders;
}

double read_cpu_quota() {
  double cores = infinity;
  for (const path& group : control_groups("cpu")) {
    double quota = read_number(group / "cpu.cfs_quota_us").value_or(0);
    double period = read_number(group / "cpu.cfs_period_us").value_or(0);
    std::ifstream(group / "cpu.max") >> quota >> period;
    if (quota > 0 && period > 0) cores = std::min(cores, quota / period);
  }
  return cores;
}

// The group's limit less its use. Cached files and their directory entries count as free, since the kernel drops them
// first. Above memory.high it does not kill a process, but slows it to a crawl.
double headroom(const path& group, std::initializer_list<const char*> limits, const char* used,
                std::initializer_list<const char*> caches) {
  double bytes = infinity;
  for (const char* limit : limits) bytes = std::min(bytes, read_number(group / limit).value_or(infinity));
  if (bytes == infinity) return infinity;
  for (const char* cache : caches) bytes += read_number(group / "memory.stat", cache).value_or(0);
  return bytes - read_number(group / used).value_or(0);
}

#ifdef __linux__
double soft_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  const bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return is_set ? static_cast<double>(limit.rlim_cur) : infinity;
}

// RLIMIT_NPROC counts one user's threads. Linux reports only everybody's, after the slash in /proc/loadavg.
double threads_left_to_user() {
  const double most = soft_limit(RLIMIT_NPROC);
  if (most == infinity) return infinity;
  std::ifstream stream("/proc/loadavg");
  double running = 0;
  stream.ignore(64, '/') >> running;
  return most - running;
}
#endif

std::string describe(double needed, double available) {
  constexpr double gib = 1 << 30;
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << "this job needs up to " << needed / gib << " GiB of memory, and "
       << available / gib << " GiB is available";
  return text.str();
}

}  // namespace

double cpu_quota() {
  static const double cores = read_cpu_quota();
  return cores;
}

double available_memory(const std::string& root) {
  double bytes = 1024 * read_number(path(root) / "proc/meminfo", "MemAvailable:").value_or(infinity);
  for (const path& group : control_groups("memory", root)) {
    const double second_version = headroom(group, {"memory.max", "memory.high"}, "memory.current",
                                           {"inactive_file", "active_file", "slab_reclaimable"});
    const double first_version = headroom(group, {"memory.limit_in_bytes"}, "memory.usage_in_bytes",
                                          {"total_inactive_file", "total_active_file"});
    bytes = std::min({bytes, second_version, first_version});
  }
  return std::clamp(bytes, 0.0, free_address_space());
}

double free_address_space() {
  double bytes = infinity;
#ifdef __linux__
  for (const auto& [resource, used] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    const double most = soft_limit(resource);
    if (most < infinity) bytes = std::min(bytes, most - 1024 * read_number("/proc/self/status", used).value_or(0));
  }
#endif
  return std::max(bytes, 0.0);
}

bool threads_are_plentiful(int count) {
  double left = infinity;
#ifdef __linux__
  if (free_address_space() < infinity) return false;
  left = threads_left_to_user();
#endif
  for (const path& group : control_groups("pids"))
    left = std::min(left, headroom(group, {"pids.max"}, "pids.current", {}));
  constexpr double margin = 1024;  // for what other calls and processes start meanwhile
  return left > 2.0 * count + margin;
}

TooLarge::TooLarge(double needed, double available) : std::runtime_error(describe(needed, available)) {}

bool fits_in_memory(double bytes) {
  constexpr double not_worth_asking = 64 << 20;
  constexpr double usable_share = 0.95;
  return bytes < not_worth_asking || bytes <= usable_share * available_memory();
}

void require_memory(double bytes) {
  if (!fits_in_memory(bytes)) throw TooLarge(bytes, available_memory());
}

}  // namespace fasthclust
