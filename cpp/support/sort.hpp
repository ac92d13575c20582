#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "support/buffer.hpp"
#include "support/team.hpp"

namespace fasthclust {

// A stable sample sort by key(item): deals the items into buckets that fit in cache, and sorts those in parallel.
template <class T, class Key>
void parallel_sort(std::span<T> items, const Key& key, Team& team) {
  constexpr Index buckets = 1024;
  constexpr Index oversampling = 4;
  const auto before = [&](const T& a, const T& b) { return key(a) < key(b); };
  const Index count = std::ssize(items);
  if (count < 8 * buckets) {
    std::stable_sort(items.begin(), items.end(), before);
    return;
  }
  std::vector<decltype(key(items[0]))> splitters(buckets * oversampling);
  for (Index s = 0; s < std::ssize(splitters); ++s) splitters[s] = key(items[s * count / std::ssize(splitters)]);
  std::ranges::sort(splitters);
  for (Index b = 0; b < buckets; ++b) splitters[b] = splitters[b * oversampling];

  Buffer<std::uint16_t> bucket_of(count);
  team.for_ranges(count, 1 << 14, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) {
      const auto value = key(items[i]);
      Index bucket = 0;
      for (Index step = buckets / 2; step > 0; step /= 2) bucket += step * Index{splitters[bucket + step] <= value};
      bucket_of[i] = static_cast<std::uint16_t>(bucket);
    }
  });
  std::vector<Index> start(buckets + 2);
  for (const auto bucket : bucket_of) ++start[bucket + 2];
  for (Index b = 2; b < buckets + 2; ++b) start[b] += start[b - 1];
  Buffer<T> dealt(count);
  for (Index i = 0; i < count; ++i) dealt[start[bucket_of[i] + 1]++] = items[i];
  team.for_each(buckets, [&](Index b, int) {
    std::stable_sort(dealt.data() + start[b], dealt.data() + start[b + 1], before);
    std::copy(dealt.data() + start[b], dealt.data() + start[b + 1], items.begin() + start[b]);
  });
}

}  // namespace fasthclust
