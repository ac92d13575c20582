#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace fasthclust {

// A double that needs only the alignment of an id, so that the two together take 12 bytes.
class PackedDouble {
 public:
  PackedDouble() = default;
  PackedDouble(double value) : halves_(std::bit_cast<decltype(halves_)>(value)) {}
  operator double() const { return std::bit_cast<double>(halves_); }

 private:
  std::array<std::uint32_t, 2> halves_{};
};

}  // namespace fasthclust
