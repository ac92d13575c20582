// What is known about each cluster's nearest neighbour, and the means to find out more.
#pragma once

#include <span>
#include <vector>

#include "formulas/ties.hpp"
#include "support/atomic_min.hpp"
#include "support/buffer.hpp"
#include "support/neighbor.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// A nearest neighbour, or no_id and a lower bound on its distance.
struct Nearest {
  double distance = infinity;
  Id id = no_id;
  bool tied = false;  // whether another lies within rounding of it

  double limit() const { return widened(distance); }

  // Says whether the candidate is the new nearest. Of two equally near, that is the lower id.
  bool consider(const Neighbor& candidate) {
    const bool better =
        candidate.distance < distance || (candidate.distance == distance && (id == no_id || candidate.id < id));
    const bool close = id != no_id && are_close(candidate.distance, distance);
    *this = better ? Nearest{candidate.distance, candidate.id, close} : Nearest{distance, id, tied || close};
    return better;
  }
};

class Neighborhood {
 public:
  // Narrows which clusters count as neighbours of x. Each array may be empty.
  struct Scope {
    std::span<const Id> groups;  // not those of x's group
    std::span<double> limits;    // by group, with `groups`: not those farther than this, which each find lowers
    bool ties_matter = true;     // otherwise `tied` may be missed
  };

  explicit Neighborhood(Index count, double least = 0) : known_(count, {least}) {}
  virtual ~Neighborhood() = default;

  Index count() const { return known_.size(); }
  const Nearest& operator[](Id x) const { return known_[x]; }
  void forget(Id x) { known_[x].id = no_id; }

  virtual void restrict(const Scope& scope) { scope_ = scope; }

  // Finds the neighbours, unless the scope's limits rule them out.
  virtual void search(std::span<const Id> batch) = 0;

  // With candidate lists a search is costly, and this finds just the neighbours that the lists prove.
  virtual void recall(std::span<const Id> batch) { search(batch); }
  virtual bool has_lists() const { return false; }

  // Appends the neighbours that are at most `limit` from x. Its nearest must be known, and `limit` within rounding.
  virtual void within(Id x, double limit, std::vector<Neighbor>& found) = 0;

  // Follows merges of disjoint pairs, in which `a` is gone and `b` is kept.
  virtual void merge(std::span<const Merge> /*merges*/) {}

  // Follows Centroids::resize.
  virtual void resize(Id /*x*/) {}

 protected:
  Id group_of(Id x) const { return scope_.groups.empty() ? x : scope_.groups[x]; }
  double limit_of(Id x) const { return scope_.limits.empty() ? infinity : atomic_read(scope_.limits[group_of(x)]); }

  void accept(Id x, const Nearest& nearest) {
    known_[x] = nearest;
    if (nearest.id != no_id && !scope_.limits.empty()) atomic_min(scope_.limits[group_of(x)], nearest.distance);
  }

  Scope scope_;
  Buffer<Nearest> known_;
};

}  // namespace fasthclust
