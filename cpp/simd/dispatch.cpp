#include "simd/dispatch.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include <xsimd/xsimd.hpp>

#if defined(FASTHCLUST_NEON_DOT) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace fasthclust {
namespace {

constexpr std::array<std::string_view, 5> set_names{"baseline", "avx2", "avx512", "avx512vnni", "neondot"};

InstructionSet choose() {
  const std::vector<std::string> names = supported_instruction_sets();
  const char* forced = std::getenv("FASTHCLUST_SIMD");
  const auto chosen = forced != nullptr && *forced != '\0' ? std::ranges::find(names, forced) : names.end() - 1;
  if (chosen == names.end()) {
    std::string message = "FASTHCLUST_SIMD must name an instruction set of this processor:";
    for (const std::string& name : names) message += " " + name;
    throw std::invalid_argument(message);
  }
  return static_cast<InstructionSet>(std::ranges::find(set_names, *chosen) - set_names.begin());
}

}  // namespace

InstructionSet active_instruction_set() {
  static const InstructionSet set = choose();
  return set;
}

std::string name_of(InstructionSet set) { return std::string(set_names.at(static_cast<std::size_t>(set))); }

std::vector<std::string> supported_instruction_sets() {
  std::vector<std::string> names{name_of(InstructionSet::baseline)};
#ifdef FASTHCLUST_X86
  // Every processor with AVX-512BW also has the F, CD, DQ and VL parts.
  const auto processor = xsimd::available_architectures();
  if (processor.has(xsimd::fma3<xsimd::avx2>{})) {
    names.push_back(name_of(InstructionSet::avx2));
    if (processor.has(xsimd::avx512bw{})) names.push_back(name_of(InstructionSet::avx512));
    if (processor.has(xsimd::avx512vnni<xsimd::avx512bw>{})) names.push_back(name_of(InstructionSet::avx512vnni));
  }
#elif defined(FASTHCLUST_NEON_DOT) && defined(__linux__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) names.push_back(name_of(InstructionSet::neondot));
#endif
  return names;
}

}  // namespace fasthclust
