#include "support/resources.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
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
std::vector<path> control_groups(const std::string& controller) {
  std::vector<path> folders;
  std::ifstream stream("/proc/self/cgroup");
  for (std::string line; std::getline(stream, line);) {
    const auto first = line.find(':') + 1;
    const auto second = line.find(':', first);
    const std::string controllers = line.substr(first, second - first);
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    folders.push_back(path("/sys/fs/cgroup") / controllers);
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

// The group's limit less its use. Cached files count as free, since the kernel drops them first.
double headroom(const path& group, const char* limit, const char* used, const std::string& prefix) {
  const auto most = read_number(group / limit);
  if (!most) return infinity;
  const path statistics = group / "memory.stat";
  return *most - read_number(group / used).value_or(0) + read_number(statistics, prefix + "inactive_file").value_or(0) +
         read_number(statistics, prefix + "active_file").value_or(0);
}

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

double available_memory() {
  double bytes = 1024 * read_number("/proc/meminfo", "MemAvailable:").value_or(infinity);
  for (const path& group : control_groups("memory")) {
    bytes = std::min({bytes, headroom(group, "memory.max", "memory.current", ""),
                      headroom(group, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_")});
  }
#ifdef __linux__
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double mapped = 1024 * read_number("/proc/self/status", "VmSize:").value_or(0);
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mapped);
  }
#endif
  return std::max(bytes, 0.0);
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
