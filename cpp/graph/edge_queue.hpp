#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <queue>
#include <tuple>
#include <vector>

#include "graph/edges.hpp"

namespace fasthclust {

// A priority queue of edges, cheapest first, for costs that mostly rise as it is drained.
//
// Edges wait unsorted in buckets that are equally wide on a logarithmic scale. A bucket is sorted when its turn comes,
// by when most of its edges are obsolete. Only an edge that is pushed after its bucket's turn goes into a heap.
class EdgeQueue {
 public:
  explicit EdgeQueue(const Edges& edges) : buckets_(std::clamp<Index>(std::ssize(edges) / 64, 1, 1 << 16)) {
    std::vector<double> sample;
    for (Index k = 0; k < std::ssize(edges); k += 1 + std::ssize(edges) / 1024) {
      if (edges[k].height > 0) sample.push_back(edges[k].height);
    }
    std::ranges::sort(sample);
    if (!sample.empty()) {
      constexpr std::int64_t ten_octaves = std::int64_t{10} << 52;  // of room for costs that grow
      lowest_ = std::bit_cast<std::int64_t>(sample[sample.size() / 256]);
      const auto range = static_cast<std::uint64_t>(std::bit_cast<std::int64_t>(sample.back()) - lowest_) + ten_octaves;
      shift_ = static_cast<int>(std::bit_width(range / buckets_.size()));
    }
    for (const Edge& edge : edges) push(edge);
  }

  void push(const Edge& edge) {
    // Positive doubles are in the order of their bits.
    const std::int64_t above = std::max(std::bit_cast<std::int64_t>(edge.height), lowest_) - lowest_;
    const Index bucket = std::min<Index>(above >> shift_, std::ssize(buckets_) - 1);
    if (bucket < opened_) {
      late_.push(edge);
    } else {
      buckets_[bucket].push_back(edge);
    }
  }

  // The cheapest edge that is not obsolete. An edge that is obsolete must stay so.
  template <class IsObsolete>
  std::optional<Edge> pop(const IsObsolete& is_obsolete, Team& team) {
    while (true) {
      team.checkpoint();
      const bool has_sorted = next_ < std::ssize(sorted_);
      if (!late_.empty() && (!has_sorted || late_.top().height < sorted_[next_].height)) {
        const Edge edge = late_.top();
        late_.pop();
        if (!is_obsolete(edge)) return edge;
      } else if (has_sorted) {
        if (const Edge edge = sorted_[next_++]; !is_obsolete(edge)) return edge;
      } else if (opened_ < std::ssize(buckets_)) {
        sorted_ = std::move(buckets_[opened_++]);
        std::erase_if(sorted_, is_obsolete);
        sort_by_height(sorted_, team);
        next_ = 0;
      } else {
        return std::nullopt;
      }
    }
  }

 private:
  struct Later {
    bool operator()(const Edge& x, const Edge& y) const {
      return std::tie(x.height, x.b, x.a) > std::tie(y.height, y.b, y.a);
    }
  };

  std::vector<Edges> buckets_;
  std::int64_t lowest_ = 0;
  int shift_ = 63;
  Index opened_ = 0;
  Edges sorted_;
  Index next_ = 0;
  std::priority_queue<Edge, Edges, Later> late_;
};

}  // namespace fasthclust
