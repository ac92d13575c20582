// Compares tables of codes, and keeps for each query the codes with the least lower bounds.
#pragma once

#include <bit>
#include <span>

#include "neighbors/codes.hpp"
#include "points/centroids.hpp"

namespace fasthclust {

struct Candidate {
  double bound = infinity;
  Id id = std::numeric_limits<Id>::max();
  std::int32_t product = 0;  // of the bytes

  bool is_spare() const { return id == Candidate().id; }

  // By bound and then id. Bounds are never negative, so their bits rise with them, and compare without a branch.
  bool operator<(const Candidate& other) const {
    return std::bit_cast<std::uint64_t>(bound) < std::bit_cast<std::uint64_t>(other.bound) + (id < other.id ? 1 : 0);
  }
};

// The least of the candidates offered, whatever their order. It is a binary heap with the greatest first.
class LeastBounds {
 public:
  LeastBounds(Candidate* heap, Index size) : heap_(heap), size_(size) {}

  double limit() const { return heap_->bound; }
  std::span<Candidate> entries() const { return {heap_, static_cast<std::size_t>(size_)}; }

  // Leaves only spare entries, which give way to bounds of at most `limit`.
  void clear(double limit = infinity) const { std::fill_n(heap_, size_, Candidate{limit}); }

  // False if it was cleared to a limit that too few bounds were within.
  bool is_complete() const { return !heap_->is_spare() || limit() == infinity; }

  void offer(const Candidate& candidate) const {
    if (!(candidate < *heap_)) return;
    Index hole = 0;
    for (Index child = 1; child < size_; child = 2 * hole + 1) {
      if (child + 1 < size_) child += Index{heap_[child] < heap_[child + 1]};
      if (!(candidate < heap_[child])) break;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = candidate;
  }

 private:
  Candidate* heap_;
  Index size_;
};

// Lists of one size, side by side. The code in place p of a table has list `slots[p]`, or p if there are no slots.
struct BoundLists {
  Candidate* heaps = nullptr;
  Index size = 0;
  const Id* slots = nullptr;

  Index slot(Index place) const { return slots == nullptr ? place : slots[place]; }
  LeastBounds operator[](Index place) const { return {heaps + slot(place) * size, size}; }
  BoundLists from(Index list) const { return {heaps + list * size, size}; }
};

// Codes, and in the same places their sketches, if they have any: short codes that rule out most pairs.
struct Codes {
  CodeTable full;
  CodeTable sketch;

  bool has_sketches() const { return sketch.space().features > 0; }
};

// The bound of a pair: that of the codes, or the dissimilarity itself where that bound is coarse and at most `limit`.
inline double bound_of_pair(const CodeSpace& space, const Code& x, const Code& y, double product, double limit,
                            const Centroids* centroids) {
  const auto [least, coarse] = space.lower_bound(x, y, product);
  if (!coarse || least > limit || centroids == nullptr) return least;
  return std::max(least, (1 - 0x1p-40) * centroids->Centroids::distance(x.id, y.id, infinity));
}

// Offers each code the codes outside its group.
class CodeScan {
 public:
  static constexpr Index most_queries = 256;

  // Without centroids, coarse bounds stay as they are.
  CodeScan(const Centroids* centroids, Team& team) : centroids_(centroids), team_(team) {}

  struct Panels {
    Index begin = 0;
    Index end = 0;
    Index every = 1;
  };

  // For the queries from `first` up to `last`, at most `most_queries`. Runs on the calling thread.
  void across(const Codes& queries, Index first, Index last, const Codes& table, Panels panels, const BoundLists& lists,
              const std::int32_t* products = nullptr) const;

  // Clears each of these lists to a limit that `rank` of the codes, or a few more, are likely to be within. If there is
  // room for the products of the first strip's queries with the panels, it keeps them for `across`.
  void guess_limits(const Codes& queries, Index first, Index last, const Codes& table, Panels panels, Index rank,
                    const BoundLists& lists, std::int32_t* products = nullptr) const;

  // Visits each pair of a table without empty places once, and tells `report` the share that is done.
  void pairs(const Codes& table, const BoundLists& lists, const std::function<void(double)>& report) const;

  // The same for the pairs of one of the first `count` codes and one from the next panel on.
  void pairs_across(const Codes& table, Index count, const BoundLists& lists) const;

 private:
  const Centroids* centroids_;
  Team& team_;
};

}  // namespace fasthclust
