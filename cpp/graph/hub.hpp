#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <vector>

#include "formulas/ties.hpp"
#include "graph/cheapest_first.hpp"

namespace fasthclust {

// Ward's cost is this factor times the squared distance between the means.
inline double ward_factor(double size, double other_size) { return 2 * size * other_size / (size + other_size); }

// The neighbours of a cluster that has too many to measure after each of its merges.
//
// A neighbour is no nearer than when it was last measured, less the path that the hub's mean has travelled since
// (the bound of Hamerly 2010). So a heap of distance + path stays in order as the hub moves. Neighbours of one size
// have the same factor in Ward's cost, and share a heap.
class Hub {
 public:
  Index count() const { return count_; }

  void travel(double distance) { path_ += distance; }

  void add(Id neighbor, Id size, double distance) {
    push(heaps_[size], {distance + path_, neighbor});
    ++count_;
  }

  // With repeats, and with clusters that have merged since.
  void append_neighbors(std::vector<Id>& list) const {
    for (const auto& [size, heap] : heaps_) {
      for (const Entry& entry : heap) list.push_back(entry.neighbor);
    }
  }

  // Drops repeats and merged clusters each time that the entries have doubled.
  template <class IsLive>
  void tidy(const IsLive& is_live) {
    if (count_ < 2 * tidy_count_) return;
    count_ = 0;
    for (auto& [size, heap] : heaps_) {
      std::erase_if(heap, [&](const Entry& entry) { return !is_live(entry.neighbor); });
      std::ranges::sort(heap, {}, [](const Entry& entry) { return std::pair(entry.neighbor, -entry.key); });
      heap.erase(std::ranges::unique(heap, {}, &Entry::neighbor).begin(), heap.end());
      std::ranges::make_heap(heap, std::greater{});
      count_ += std::ssize(heap);
    }
    tidy_count_ = count_ + 64;
  }

  // Lowers `best` to the cheapest edge. Costs that differ only by rounding count as tied.
  template <class IsLive, class SquaredDistance>
  void find_cheapest(Edge& best, Id own_size, const IsLive& is_live, const SquaredDistance& squared_distance) {
    std::erase_if(heaps_, [](const auto& sized) { return sized.second.empty(); });
    const auto bound = [&](const Heaps::value_type& sized) {
      const double distance = std::max(sized.second.front().key * (1 + rounding) - path_, 0.0);
      return ward_factor(own_size, sized.first) * distance * distance;
    };
    const auto search = [&](Heaps::value_type& sized) {
      auto& [size, heap] = sized;
      while (!heap.empty() && bound(sized) < best.height) {
        std::ranges::pop_heap(heap, std::greater{});
        const Id neighbor = heap.back().neighbor;
        heap.pop_back();
        if (!is_live(neighbor)) {
          --count_;
          continue;
        }
        const double square = squared_distance(neighbor);
        keep_cheaper(best, neighbor, ward_factor(own_size, size) * square);
        measured_.push_back({std::sqrt(square) + path_, neighbor});
      }
      for (const Entry& entry : measured_) push(heap, entry);
      measured_.clear();
    };
    if (heaps_.empty()) return;
    // The most promising heap goes first, so that its result can rule out the others.
    search(*std::ranges::min_element(heaps_, {}, bound));
    for (auto& sized : heaps_) search(sized);
  }

 private:
  struct Entry {
    double key;
    Id neighbor;
    auto operator<=>(const Entry&) const = default;
  };
  using Heaps = std::map<Id, std::vector<Entry>>;

  static void push(std::vector<Entry>& heap, const Entry& entry) {
    heap.push_back(entry);
    std::ranges::push_heap(heap, std::greater{});
  }

  Heaps heaps_;  // by the size of the neighbours
  std::vector<Entry> measured_;
  double path_ = 0;
  Index count_ = 0;
  Index tidy_count_ = 64;
};

}  // namespace fasthclust
