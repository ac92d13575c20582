#include "neighbors/kd_order.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <vector>

#include "simd/search_kernels.hpp"
#include "support/buffer.hpp"

namespace fasthclust {
namespace {

// A rounded coordinate above an id. Keys are distinct, and rounding can only make the tree a little worse.
using Key = std::uint64_t;

Id id_of(Key key) { return static_cast<Id>(key); }

Key make_key(float coordinate, Id id) {
  const auto bits = std::bit_cast<std::uint32_t>(coordinate);
  const std::uint32_t ordered = bits ^ ((0 - (bits >> 31)) | 1U << 31);  // A branch on the sign would be a coin toss.
  return Key{ordered} << 32 | static_cast<std::uint32_t>(id);
}

// std::nth_element, but three times as fast: its partition has no branch to mispredict.
void select(Key* begin, Key* nth, Key* end) {
  for (int attempts = 64; attempts > 0; --attempts) {
    if (nth == begin || nth == end) return;
    const Index count = end - begin;
    Key* a = begin + count / 4;
    Key* b = begin + count / 2;
    Key* c = begin + count * 3 / 4;
    const Key pivot = std::max(std::min(*a, *b), std::min(std::max(*a, *b), *c));
    // Never the greatest, so that both sides get something. Three distinct keys make sure of that.
    const Key bar = count > 2 ? pivot : std::min(begin[0], begin[1]);
    Key* boundary = begin;
    for (Key* key = begin; key != end; ++key) {
      const Key value = *key;
      *key = *boundary;
      *boundary = value;
      boundary += Index{value <= bar};
    }
    (nth < boundary ? end : begin) = boundary;
  }
  std::nth_element(begin, nth, end);
}

class Splitter {
 public:
  Splitter(const double* points, Index features) : points_(points), features_(features) {}

  // Splits across the feature in which a sample of the points is widest, and returns the size of the first part.
  Index split(std::span<Key> keys) const {
    constexpr Index sample = 32;
    const Index count = std::ssize(keys);
    const Index step = ceil_div(count, sample);
    Index widest = 0;
    double width = 0;
    for (Index k = 0; k < features_; ++k) {
      double lowest = infinity;
      double highest = -infinity;
      for (Index i = 0; i < count; i += step) {
        lowest = std::min(lowest, coordinate(keys[i], k));
        highest = std::max(highest, coordinate(keys[i], k));
      }
      if (highest - lowest > width) std::tie(widest, width) = std::pair(k, highest - lowest);
    }
    const double a = coordinate(keys.front(), widest);
    const double b = coordinate(keys.back(), widest);
    const double origin = std::clamp(coordinate(keys[count / 2], widest), std::min(a, b), std::max(a, b));
    const double scale = 1 / std::max(width, 0x1p-1000);
    for (Key& key : keys) {
      key =
          make_key(static_cast<float>(std::clamp((coordinate(key, widest) - origin) * scale, -1e30, 1e30)), id_of(key));
    }
    const auto first = static_cast<Index>(std::bit_floor(keys.size() - 1));
    select(keys.data(), keys.data() + first, keys.data() + count);
    return first;
  }

  void split_fully(std::span<Key> keys) const {
    if (std::ssize(keys) <= KdView::fan_out) return;
    const Index first = split(keys);
    split_fully(keys.first(first));
    split_fully(keys.subspan(first));
  }

 private:
  double coordinate(Key key, Index k) const { return points_[id_of(key) * features_ + k]; }

  const double* points_;
  Index features_;
};

}  // namespace

void sort_into_kd_order(const double* points, Index features, std::span<Id> ids, Team& team) {
  constexpr Index task_size = 2048;
  const Index count = std::ssize(ids);
  Buffer<Key> keys(count);
  std::ranges::copy(ids, keys.begin());
  const Splitter splitter(points, features);
  const auto run = [&](Index begin, Index end) { return std::span(keys.data() + begin, keys.data() + end); };
  for (auto size = static_cast<Index>(std::bit_ceil(ids.size())); size > task_size; size /= 2) {
    team.for_ranges(count, size, [&](Index begin, Index end, int) {
      if (end - begin > size / 2) splitter.split(run(begin, end));
    });
  }
  team.for_ranges(count, task_size, [&](Index begin, Index end, int) {
    splitter.split_fully(run(begin, end));
    std::ranges::transform(run(begin, end), ids.begin() + begin, id_of);
  });
}

}  // namespace fasthclust
