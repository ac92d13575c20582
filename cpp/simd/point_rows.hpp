// Rows of numbers in the type that they came in, and what turns each into a point of float64.
#pragma once

#include <cstdint>

#include "support/types.hpp"

namespace fasthclust {

enum class Element : std::uint8_t { float64, float32, uint8, int8 };

// Turns the value x into the coordinate ((x - origin) - mean) * factor.
struct RowScale {
  double origin = 0;
  double mean = 0;
  double factor = 1;
};

struct PointRows {
  const void* values = nullptr;  // row-major
  Element element = Element::float64;
  Index stride = 0;
  const RowScale* scales = nullptr;  // one for each row, or none
};

// Writes coordinates [from, to) of a row to the start of `out`.
void write_coordinates(const PointRows& rows, Index row, Index from, Index to, double* out);

}  // namespace fasthclust
