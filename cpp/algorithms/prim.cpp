#include "algorithms/prim.hpp"

namespace fasthclust {

Merges prim_spanning_tree(Rows& rows) {
  Merges merges;
  merges.reserve(rows.size() - 1);
  Id last = 0;
  for (Neighbor next = rows.nearest(0); next.id != no_id; next = rows.merge(next.id, 0, next.distance).nearest) {
    merges.push_back({last, next.id, next.distance});
    last = next.id;
  }
  return merges;
}

}  // namespace fasthclust
