// Run-time choice of instruction set.
//
// Each simd/NAME_kernels.cpp is compiled once per set, and exports one table of function pointers, which its
// header declares as a struct. Callers write `kernels<RowKernels>().argmin(...)`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fasthclust {

// The last two add a dot product of bytes to avx512 and to the baseline. Only the tables that declare
// `has_dot_product_sets` are compiled for those.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512, avx512vnni, neondot };

// The widest set that the processor has, or the one that the environment variable FASTHCLUST_SIMD names.
InstructionSet active_instruction_set();

std::string name_of(InstructionSet set);

std::vector<std::string> supported_instruction_sets();

// Specialised by the kernel file of `Table`.
template <class Table, InstructionSet Set>
const Table& kernel_table();

template <class Table>
const Table& kernels() {
  [[maybe_unused]] const InstructionSet set = active_instruction_set();
#ifdef FASTHCLUST_X86
  if constexpr (requires { Table::has_dot_product_sets; }) {
    if (set == InstructionSet::avx512vnni) return kernel_table<Table, InstructionSet::avx512vnni>();
  }
  if (set >= InstructionSet::avx512) return kernel_table<Table, InstructionSet::avx512>();
  if (set == InstructionSet::avx2) return kernel_table<Table, InstructionSet::avx2>();
#elif defined(FASTHCLUST_NEON_DOT)
  if constexpr (requires { Table::has_dot_product_sets; }) {
    if (set == InstructionSet::neondot) return kernel_table<Table, InstructionSet::neondot>();
  }
#endif
  return kernel_table<Table, InstructionSet::baseline>();
}

}  // namespace fasthclust
