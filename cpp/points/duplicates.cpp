#include "points/duplicates.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "support/buffer.hpp"
#include "support/hash_table.hpp"

namespace fasthclust {
namespace {

// Below this, a value changes no squared difference: beside a value that can be squared it is lost in rounding.
void write_significant(const Embedding& points, Index row, std::vector<double>& point) {
  points.write_point(row, point.data());
  for (double& value : point) value = std::abs(value) < 0x1p-600 ? 0 : value;
}

// The terms are independent, so that their multiplications overlap.
std::uint32_t hash_of(const std::vector<double>& point) {
  std::uint64_t hash = 0;
  std::uint64_t salt = 0;
  for (const double value : point) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t mixed = (bits ^ (bits >> 32) ^ (salt += hash_multiplier)) * hash_multiplier;
    hash += mixed ^ (mixed >> 29);
  }
  return static_cast<std::uint32_t>(hash * hash_multiplier >> 32);
}

bool is_vacant(Id row) { return row == no_id; }

}  // namespace

Merges DistinctPoints::merges() const {
  Merges result;
  for (Id row = 0; row < std::ssize(copies); ++row) {
    if (copies[row] < 2) continue;
    for (Id copy = next_copy[row]; copy != no_id; copy = next_copy[copy]) result.push_back({row, copy, 0});
  }
  return result;
}

DistinctPoints find_distinct(const Embedding& points, Index n, Team& team) {
  Buffer<std::uint32_t> hashes(n);
  team.for_ranges(n, ceil_div(1 << 15, points.features), [&](Index begin, Index end, int) {
    std::vector<double> point(points.features);
    for (Index row = begin; row < end; ++row) {
      write_significant(points, row, point);
      hashes[row] = hash_of(point);
    }
  });

  // From the last row up, each takes the place of its next copy in the table.
  HashTable<Id, is_vacant> table(3 * n, no_id);
  std::vector<double> own(points.features);
  std::vector<double> theirs(points.features);
  DistinctPoints result;
  for (auto row = static_cast<Id>(n - 1); row >= 0; --row) {
    team.checkpoint();
    table.expect(hashes[std::max(row - 16, 0)]);
    const auto is_same = [&](Id other) {
      if (hashes[other] != hashes[row]) return false;
      write_significant(points, row, own);
      write_significant(points, other, theirs);
      return own == theirs;
    };
    const Id next = std::exchange(table.find(hashes[row], is_same), row);
    if (next == no_id) continue;
    result.copies.resize(n, 1);
    result.next_copy.resize(n, no_id);
    result.next_copy[row] = next;
    result.copies[row] += std::exchange(result.copies[next], 0);
  }
  result.rows.reserve(n);
  for (Id row = 0; row < n; ++row) {
    if (result.copies.empty() || result.copies[row] > 0) result.rows.push_back(row);
  }
  return result;
}

}  // namespace fasthclust
