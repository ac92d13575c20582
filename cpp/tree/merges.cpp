#include "tree/merges.hpp"

#include <algorithm>
#include <utility>

#include "support/buffer.hpp"
#include "support/prefetch.hpp"
#include "support/sort.hpp"
#include "support/union_find.hpp"

namespace fasthclust {

void sort_by_height(Merges& merges, Team& team) {
  parallel_sort(std::span(merges), [](const Merge& merge) { return merge.height; }, team);
}

void write_linkage(const Merges& merges, double* linkage) {
  struct Node {
    Id id;
    Id size;
  };
  const Id n = static_cast<Id>(merges.size()) + 1;
  UnionFind sets(n);
  Buffer<Node> nodes(n);
  for (Id i = 0; i < n; ++i) nodes[i] = {i, 1};
  Id next = n;
  constexpr Index ahead = 12;
  for (Index m = 0; m < std::ssize(merges); ++m) {
    // Sorted merges jump about in memory. Two steps ahead fetch an observation's entry, and then its parent's.
    if (m + 2 * ahead < std::ssize(merges)) {
      for (const Id x : {merges[m + 2 * ahead].a, merges[m + 2 * ahead].b}) prefetch(sets.entry(x));
      for (const Id x : {merges[m + ahead].a, merges[m + ahead].b}) {
        prefetch(sets.entry(*sets.entry(x)));
        prefetch(&nodes[*sets.entry(x)]);
      }
    }
    const Merge& merge = merges[m];
    Id large = sets.find(merge.a);
    Id small = sets.find(merge.b);
    if (nodes[large].size < nodes[small].size) std::swap(large, small);
    *linkage++ = std::min(nodes[large].id, nodes[small].id);
    *linkage++ = std::max(nodes[large].id, nodes[small].id);
    nodes[large] = {next++, nodes[large].size + nodes[small].size};
    *linkage++ = merge.height;
    *linkage++ = nodes[large].size;
    sets.attach(small, large);
  }
}

}  // namespace fasthclust
