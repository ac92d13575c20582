#include "algorithms/prim.hpp"

namespace fasthclust {

Merges prim_spanning_tree(RowPool& pool) {
  Merges merges;
  merges.reserve(pool.size() - 1);
  Id last = 0;
  for (Neighbor next = pool.nearest(0); next.id != no_id; next = pool.merge(next.id, 0).nearest) {
    merges.push_back({last, next.id, next.distance});
    last = next.id;
  }
  return merges;
}

}  // namespace fasthclust
