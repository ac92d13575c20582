// Compares tables of codes, and keeps for each query the codes with the least lower bounds.
#pragma once

#include <span>

#include "neighbors/codes.hpp"
#include "support/neighbor.hpp"
#include "support/team.hpp"

namespace fasthclust {

// The least of the neighbours offered, by bound and then id, so the order of the offers does not matter.
// It is a binary heap with the greatest first, in which spare places are infinitely far.
class LeastBounds {
 public:
  LeastBounds(Neighbor* heap, Index size) : heap_(heap), size_(size) {}

  double limit() const { return heap_->distance; }
  std::span<Neighbor> entries() const { return {heap_, static_cast<std::size_t>(size_)}; }
  void clear() const { std::fill_n(heap_, size_, Neighbor()); }

  // Says whether it was taken.
  bool offer(const Neighbor& neighbor) const {
    if (!(neighbor < *heap_)) return false;
    Index hole = 0;
    for (Index child = 1; child < size_; child = 2 * hole + 1) {
      child += Index{heap_[child] < heap_[std::min(child + 1, size_ - 1)]};
      if (!(neighbor < heap_[child])) break;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = neighbor;
    return true;
  }

 private:
  Neighbor* heap_;
  Index size_;
};

// Lists of one size, side by side. The code in place p of a table has list `slots[p]`, or p if there are no slots.
struct BoundLists {
  Neighbor* heaps;
  Index size;
  const Id* slots = nullptr;

  LeastBounds operator[](Index place) const { return {heaps + (slots == nullptr ? place : slots[place]) * size, size}; }
  BoundLists from(Index list) const { return {heaps + list * size, size}; }
};

// The most queries for one call of `scan`.
inline constexpr Index queries_per_scan = 256;

// Offers each query the codes outside its group, in one of `parts` equal parts of the table.
void scan(const CodeTable& queries, const CodeTable& table, Index part, Index parts, const BoundLists& lists,
          const Team& team);

// Offers each code all those outside its group, and visits each pair once. Tells `report` the share that is done.
void scan_pairs(const CodeTable& table, const BoundLists& lists, Team& team, const std::function<void(double)>& report);

}  // namespace fasthclust
