// Included by kernel files only.
//
// The linker keeps one copy of each inline function, and might keep the AVX-512 one. So kernel files put their
// helpers in an unnamed namespace, and use no standard containers, algorithms or dynamic initialisers.
#pragma once

#include <xsimd/xsimd.hpp>

#include "simd/dispatch.hpp"
#include "support/types.hpp"

// Unrolls a loop over a register tile early enough for the tile to stay in registers.
#ifdef __GNUC__
#define FASTHCLUST_UNROLL _Pragma("GCC unroll 32")
#else
#define FASTHCLUST_UNROLL
#endif

namespace fasthclust {

constexpr InstructionSet compiled_set = InstructionSet::FASTHCLUST_KERNEL_SET;

using Doubles = xsimd::batch<double>;
using Floats = xsimd::batch<float>;

constexpr Index double_lanes = Doubles::size;
constexpr Index float_lanes = Floats::size;

static inline Doubles load(const double* values) { return Doubles::load_unaligned(values); }

// One comparison, where negating xsimd::isnan takes two steps.
static inline Doubles::batch_bool_type is_number(Doubles x) { return x == x; }  // NOLINT(misc-redundant-expression)

// The position of the lowest set bit. std::countr_zero would be shared between instruction sets.
static inline int lowest_bit(std::uint64_t bits) {
#ifdef _MSC_VER
  unsigned long position = 0;
  _BitScanForward64(&position, bits);
  return static_cast<int>(position);
#else
  return __builtin_ctzll(bits);
#endif
}

}  // namespace fasthclust
