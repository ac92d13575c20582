#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "support/buffer.hpp"
#include "support/prefetch.hpp"

namespace fasthclust {

// 2^64 over the golden ratio. Every bit of a key reaches the high bits of its product with this.
inline constexpr std::uint64_t hash_multiplier = 0x9e3779b97f4a7c15;

// A hash table with linear probing that never grows. A cell holds its own key, or tells where to find it. Unlike the
// standard containers it makes one allocation, and can fetch a cell ahead of its use.
template <class Cell, auto IsVacant>
class HashTable {
 public:
  // Lookups are quick while at most half of the cells are taken, and one must always stay vacant.
  HashTable(Index least_cells, const Cell& vacant)
      : cells_(static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least_cells + 2))), vacant),
        mask_(cells_.size() - 1),
        shift_(std::countl_zero(static_cast<std::uint64_t>(mask_))) {}

  void expect(std::uint64_t hash) const { prefetch(&cells_[home(hash)]); }

  // The cell that matches, or the vacant one in which to put it.
  template <class Matches>
  Cell& find(std::uint64_t hash, const Matches& matches) {
    Index place = home(hash);
    while (!IsVacant(cells_[place]) && !matches(cells_[place])) place = (place + 1) & mask_;
    return cells_[place];
  }

  // Moves back the cells that were probed past this one.
  template <class HashOf>
  void erase(const Cell& cell, const HashOf& hash_of) {
    Index hole = &cell - cells_.data();
    Index place = (hole + 1) & mask_;
    for (; !IsVacant(cells_[place]); place = (place + 1) & mask_) {
      const Index probed = (place - home(hash_of(cells_[place]))) & mask_;
      if (probed >= ((place - hole) & mask_)) cells_[std::exchange(hole, place)] = cells_[place];
    }
    cells_[hole] = cells_[place];
  }

 private:
  Index home(std::uint64_t hash) const { return static_cast<Index>(hash * hash_multiplier >> shift_); }

  Buffer<Cell> cells_;
  Index mask_;
  int shift_;
};

}  // namespace fasthclust
