#include "tree/prim_order.hpp"

#include <utility>
#include <vector>

#include "tree/hierarchy.hpp"

namespace fasthclust {
namespace {

// Each observation's neighbour on the way to observation 0.
std::vector<Id> steps_towards_first(const Merges& edges) {
  // With the neighbours combined by exclusive or, a tip shows its only one. Tips are cut off until none is left.
  std::vector<Id> neighbors(edges.size() + 1);
  std::vector<Id> degrees(edges.size() + 1);
  for (const Merge& edge : edges) {
    neighbors[edge.a] ^= edge.b;
    neighbors[edge.b] ^= edge.a;
    ++degrees[edge.a];
    ++degrees[edge.b];
  }
  for (Id start = 1; start < std::ssize(degrees); ++start) {
    for (Id tip = start; tip != 0 && degrees[tip] == 1; tip = neighbors[tip]) {
      degrees[tip] = 0;
      --degrees[neighbors[tip]];
      neighbors[neighbors[tip]] ^= tip;
    }
  }
  neighbors[0] = no_id;
  return neighbors;
}

}  // namespace

// Prim's algorithm crosses each edge away from observation 0, so it has been in the cluster at the near end before.
void write_linkage_in_prim_order(const Merges& merges, double* linkage) {
  write_linkage(merges, linkage);
  const Hierarchy tree(linkage, std::ssize(merges), Hierarchy::Counts::ignored);
  const std::vector<Id> steps = steps_towards_first(merges);
  for (Id row = 0; row < tree.rows(); ++row, linkage += 4) {
    const Id nearer = steps[merges[row].a] == merges[row].b ? merges[row].b : merges[row].a;
    if (tree.begin(nearer) >= tree.middle(tree.node_of(row))) std::swap(linkage[0], linkage[1]);
  }
}

}  // namespace fasthclust
