#pragma once

#include <vector>

#include "support/neighbor.hpp"
#include "support/types.hpp"

namespace fasthclust {

// Dissimilarities between clusters, kept up by Lance and Williams's updates. A cluster is named by its slot, which
// is one of its observations. Of equally near clusters, the lowest slot counts as the nearest.
class Rows {
 public:
  // What `merge` finds out about the new row while it has it in cache.
  struct Merged {
    Neighbor nearest;                // after `start_greedy` among the higher slots, else for single linkage among all
    std::vector<Neighbor> undercut;  // the lower slots that are now strictly under their ceiling, in order
  };

  using Distance = double;

  virtual ~Rows() = default;

  // These rows hold the peer's own bits, so that comparing is simple and never too costly.
  static bool before(double a, double b) { return a < b; }
  static bool has_given_up() { return false; }

  virtual Index size() const = 0;
  virtual bool is_live(Id x) const = 0;
  virtual double distance(Id x, Id y) const = 0;
  virtual Neighbor nearest(Id x) = 0;
  virtual Neighbor nearest_above(Id x) = 0;

  // Each observation's `nearest_above`, before any merge. Also makes their distances the ceilings.
  virtual std::vector<Neighbor> start_greedy() = 0;
  virtual void set_ceiling(Id x, double ceiling) = 0;

  // `height` is their distance.
  virtual const Merged& merge(Id gone, Id kept, double height) = 0;
};

}  // namespace fasthclust
