// A graph on the observations, as a list of edges.
#pragma once

#include <span>
#include <vector>

#include "tree/merges.hpp"

namespace fasthclust {

// An edge is a merge that may happen: its two ends, a < b, and its cost as the height.
using Edge = Merge;
using Edges = Merges;

// The entries of a sparse square matrix, in any order. `values` may be empty.
struct Entries {
  Index size;
  std::span<const Id> rows;
  std::span<const Id> columns;
  std::span<const double> values;
};

// An edge for each entry off the diagonal, sorted by their ends and then by value. A pair may come more than once.
Edges sorted_edges(const Entries& entries, Team& team);

// Keeps the first of the sorted edges that have the same ends.
void drop_repeats(Edges& edges);

// The connected components, in the order of their first observations.
class Components {
 public:
  Components(Index size, const Edges& edges, Team& team);

  Index count() const { return std::ssize(starts_) - 1; }
  Id of(Id observation) const { return labels_[observation]; }

  // The observations by component, and in order within each.
  std::span<const Id> members() const { return members_; }
  Index start(Index component) const { return starts_[component]; }
  std::span<const Id> members(Index c) const { return members().subspan(start(c), start(c + 1) - start(c)); }

 private:
  std::vector<Id> labels_;
  std::vector<Id> members_;
  std::vector<Index> starts_;
};

// For each observation, link(other end, edge) of each of its edges.
template <class Link, class MakeLink>
std::vector<std::vector<Link>> adjacency_lists(Index size, const Edges& edges, Team& team, const MakeLink& link) {
  std::vector<Id> degrees(size);
  for (const Edge& edge : edges) {
    team.checkpoint();
    ++degrees[edge.a];
    ++degrees[edge.b];
  }
  std::vector<std::vector<Link>> lists(size);
  for (Index x = 0; x < size; ++x) {
    team.checkpoint();
    lists[x].reserve(degrees[x]);
  }
  for (const Edge& edge : edges) {
    team.checkpoint();
    lists[edge.a].push_back(link(edge.b, edge));
    lists[edge.b].push_back(link(edge.a, edge));
  }
  return lists;
}

inline std::vector<std::vector<Id>> neighbor_lists(Index size, const Edges& edges, Team& team) {
  return adjacency_lists<Id>(size, edges, team, [](Id other, const Edge&) { return other; });
}

// The merges of single linkage, by Kruskal's algorithm. They stop at the components.
Merges spanning_forest(Index size, Edges edges, Team& team);

}  // namespace fasthclust
