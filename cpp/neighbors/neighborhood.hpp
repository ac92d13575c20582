// What is known about each cluster's nearest neighbour, and the means to find out more.
#pragma once

#include <span>

#include "formulas/ties.hpp"
#include "points/centroids.hpp"
#include "spaces/finder.hpp"
#include "spaces/shortlists.hpp"
#include "support/neighbor.hpp"
#include "support/union_find.hpp"

namespace fasthclust {

class Neighborhood {
 public:
  // Narrows which clusters count as neighbours of x. Each array may be empty.
  struct Scope {
    std::span<const Id> groups;  // not those of x's group
    std::span<double> limits;    // by group, with `groups`: not those farther than this, which each find lowers
  };

  // Searches with `finder`, which indexes `centroids`. It keeps shortlists of `list_length` entries, if that is not 0.
  // Unless it may choose, it throws as soon as a cluster has two nearest neighbours.
  Neighborhood(Centroids& centroids, Finder& finder, Index list_length, OnTie on_tie, Team& team);

  // Can neither search nor merge, and knows only what follows from `lists`.
  Neighborhood(const Clusters& clusters, Buffer<Shortlist> lists, OnTie on_tie, Team& team);

  Index count() const { return known_.size(); }
  double size(Id x) const { return clusters_.size(x); }
  OnTie on_tie() const { return on_tie_; }
  bool has_lists() const { return lists_.size() > 0; }
  bool can_search() const { return finder_ != nullptr; }

  // The nearest neighbour of x, or no_id and a lower bound on its distance.
  const Neighbor& operator[](Id x) const { return known_[x]; }
  void forget(Id x) { known_[x].id = no_id; }

  void restrict(const Scope& scope);

  // Finds the neighbours that the shortlists can vouch for. That is cheap.
  void recall(std::span<const Id> batch);

  // Finds all the neighbours, unless `limits` rule them out. May reorder the batch.
  void search(std::span<Id> batch);

  // Merges disjoint pairs, after ordering each so that `a` is gone and `b` is kept.
  void merge(std::span<Merge> merges);

 private:
  struct Best;
  struct ExactProbe;
  struct ListProbe;

  Id group_of(Id x) const { return scope_.groups.empty() ? x : scope_.groups[x]; }
  void accept(Id x, const Best& best);
  void recall(Id x);
  void search_exactly(std::span<const Id> batch);
  void search_for_lists(std::span<const Id> batch);
  void search_in_parts(Id x);
  void merge_lists(const Merge& merge, const Join& join);

  const Clusters& clusters_;
  Centroids* centroids_ = nullptr;
  Finder* finder_ = nullptr;
  Index list_length_ = 0;
  OnTie on_tie_;
  Team& team_;
  Scope scope_;
  Buffer<Neighbor> known_;
  Buffer<Shortlist> lists_;
  UnionFind heirs_;
};

}  // namespace fasthclust
