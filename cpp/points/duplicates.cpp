#include "points/duplicates.hpp"

#include <algorithm>
#include <bit>

#include "support/buffer.hpp"
#include "support/prefetch.hpp"

namespace fasthclust {
namespace {

std::uint32_t hash_of(const double* point, Index features) {
  constexpr std::uint64_t odd_constant = 0x9E3779B97F4A7C15;
  std::uint64_t hash = 0;
  for (Index k = 0; k < features; ++k) {
    hash = (hash ^ std::bit_cast<std::uint64_t>(point[k] + 0.0)) * odd_constant;  // Adding 0 turns -0 into 0.
    hash ^= hash >> 32;
  }
  return static_cast<std::uint32_t>(hash * odd_constant >> 32);
}

}  // namespace

DistinctPoints collapse_duplicates(const Embedding& points, Index n, OnTie on_tie, Team& team) {
  const Index features = points.features;
  const auto point = [&](Index row) { return points.points + row * features; };
  Buffer<std::uint32_t> hashes(n);
  team.for_ranges(n, ceil_div(1 << 16, features), [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) hashes[row] = hash_of(point(row), features);
  });

  const auto mask = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(3 * n)) - 1);
  Buffer<Id> table(mask + 1, no_id);
  DistinctPoints result;
  result.rows.reserve(n);
  for (Id row = 0; row < n; ++row) {
    team.checkpoint();
    prefetch(&table[hashes[std::min<Index>(row + 16, n - 1)] & mask]);
    const auto is_same = [&](Id other) {
      return hashes[other] == hashes[row] && std::equal(point(row), point(row + 1), point(other));
    };
    Index slot = hashes[row] & mask;
    while (table[slot] != no_id && !is_same(table[slot])) slot = (slot + 1) & mask;
    if (table[slot] == no_id) {
      table[slot] = row;
      result.rows.push_back(row);
      continue;
    }
    if (on_tie == OnTie::give_up_readily && !result.merges.empty()) throw Tie();
    result.copies.resize(n, 1);
    if (++result.copies[table[slot]] > 2 && on_tie != OnTie::choose) throw Tie();
    result.merges.push_back({row, table[slot], 0});
  }
  return result;
}

}  // namespace fasthclust
