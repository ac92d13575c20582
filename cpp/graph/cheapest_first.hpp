// The greedy algorithm on a graph in which a merge changes the cost of every edge of the new cluster.
#pragma once

#include <vector>

#include "graph/edge_queue.hpp"
#include "graph/edges.hpp"

namespace fasthclust {

// A cluster is named by its node in the tree, so a younger one has a higher id, and a name never changes its meaning.
template <class T>
concept GraphClusters = requires(T clusters, Id x) {
  { clusters.is_live(x) } -> std::same_as<bool>;
  // An edge {neighbour, x, cost} that is no dearer than any from x to an older cluster. Its `a` is no_id if none is.
  { clusters.cheapest_edge(x) } -> std::same_as<Edge>;
  // Records the merge, and returns the new cluster's cheapest edge.
  { clusters.merge(Edge{}) } -> std::same_as<Edge>;
};

// Of equally cheap edges, that to the oldest cluster wins, which keeps the tree of a flat region balanced.
inline void keep_cheaper(Edge& best, Id neighbor, double cost) {
  if (cost < best.height || (cost == best.height && neighbor < best.a)) best = {neighbor, best.b, cost};
}

// Each observation's cheapest edge to a lower one.
inline Edges cheapest_edges(Index size, const Edges& edges) {
  Edges cheapest(size);
  for (Id x = 0; x < size; ++x) cheapest[x] = {no_id, x, infinity};
  for (const Edge& edge : edges) keep_cheaper(cheapest[edge.b], edge.a, edge.height);
  std::erase_if(cheapest, [](const Edge& edge) { return edge.a == no_id; });
  return cheapest;
}

// The younger end answers for an edge. So a merge need not tell the neighbours: what they have queued remains a lower
// bound on their edges, and they look again only if it comes to the front (after Müllner 2011, section 3.1).
template <GraphClusters Clusters>
void merge_cheapest_first(Clusters& clusters, const Edges& cheapest, Team& team) {
  EdgeQueue queue(cheapest);
  while (const auto edge = queue.pop([&](const Edge& queued) { return !clusters.is_live(queued.b); }, team)) {
    const Edge next = clusters.is_live(edge->a) ? clusters.merge(*edge) : clusters.cheapest_edge(edge->b);
    if (next.a != no_id) queue.push(next);
  }
}

}  // namespace fasthclust
