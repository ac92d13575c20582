#include "distance/square_check.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "support/buffer.hpp"

namespace fasthclust {
namespace {

constexpr Index side = 128;
// Padding keeps the entries of a column in different cache sets.
constexpr Index stride = side + 8;

// Compares the block at (top, left) with its mirror image. Both are read along their rows.
template <class T>
void check_block(const T* values, Index size, Index top, Index left, T* mirror, SquareCheck& check) {
  const Index rows = std::min(side, size - top);
  const Index columns = std::min(side, size - left);
  for (Index c = 0; c < columns; ++c) std::copy_n(values + (left + c) * size + top, rows, mirror + c * stride);
  for (Index r = 0; r < rows; ++r) {
    const T* row = values + (top + r) * size + left;
    T column[side];
    for (Index c = 0; c < columns; ++c) column[c] = mirror[c * stride + r];
    if (std::memcmp(row, column, columns * sizeof(T)) == 0) continue;
    for (Index c = 0; c < columns; ++c) {
      const double a = row[c];
      const double b = column[c];
      if (std::abs(a - b) <= check.asymmetry || a == b || (std::isnan(a) && std::isnan(b))) continue;
      if (check.asymmetry == infinity) return;
      check = {std::isnan(a - b) ? infinity : std::abs(a - b), top + r, left + c};
    }
  }
}

}  // namespace

SquareCheck check_square(const StoredMatrix::Values& values, Index size, Team& team) {
  std::vector<SquareCheck> bands(ceil_div(size, side));
  std::visit(
      [&]<class T>(const T* entries) {
        Buffer<T> mirrors(team.size() * side * stride);
        team.for_each(std::ssize(bands), [&](Index band, int thread) {
          for (Index left = band * side; left < size; left += side) {
            team.checkpoint();
            check_block(entries, size, band * side, left, mirrors.data() + thread * side * stride, bands[band]);
          }
        });
      },
      values);
  return std::ranges::max(bands, {}, &SquareCheck::asymmetry);
}

}  // namespace fasthclust
