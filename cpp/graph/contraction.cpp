#include "graph/contraction.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "graph/edge_queue.hpp"
#include "support/hash_table.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

bool is_vacant(const Edge& cell) { return cell.a == no_id; }

// Edges by their two ends, in either order.
class EdgeTable {
 public:
  explicit EdgeTable(const Edges& edges, Team& team) : table_(2 * std::ssize(edges), {no_id, no_id, 0}) {
    for (Index k = 0; k < std::ssize(edges); ++k) {
      team.checkpoint();
      if (k + 16 < std::ssize(edges)) expect(edges[k + 16].a, edges[k + 16].b);
      cell(edges[k].a, edges[k].b) = edges[k];
    }
  }

  void expect(Id x, Id y) const { table_.expect(hash_of(std::min(x, y), std::max(x, y))); }

  // The edge, or the vacant cell in which to put it.
  Edge& cell(Id x, Id y) {
    const Id a = std::min(x, y);
    const Id b = std::max(x, y);
    return table_.find(hash_of(a, b), [=](const Edge& edge) { return edge.a == a && edge.b == b; });
  }

  void erase(const Edge& cell) {
    table_.erase(cell, [](const Edge& edge) { return hash_of(edge.a, edge.b); });
  }

 private:
  static std::uint64_t hash_of(Id a, Id b) {
    const std::uint64_t key = (static_cast<std::uint64_t>(a) << 32 | static_cast<std::uint64_t>(b)) * hash_multiplier;
    return key ^ key >> 32;
  }

  HashTable<Edge, is_vacant> table_;
};

// A merge moves only the edges of the cluster that has fewer, so a hub costs no more than its edges.
class Contraction {
 public:
  Contraction(Index size, const Edges& edges, Update rule, Team& team)
      : rule_(rule),
        sets_(size),
        sizes_(size, 1),
        neighbors_(neighbor_lists(size, edges, team)),
        table_(edges, team),
        queue_(edges) {}

  Merges run(Team& team) {
    const auto is_obsolete = [this](const Edge& edge) {
      const Id a = sets_.find(edge.a);
      const Id b = sets_.find(edge.b);
      return a == b;
    };
    Merges merges;
    while (const auto edge = queue_.pop(is_obsolete, team)) {
      Id kept = sets_.find(edge->a);
      Id gone = sets_.find(edge->b);
      const Edge& now = table_.cell(kept, gone);
      if (now.height != edge->height) continue;  // Another entry of the queue has its present cost.
      table_.erase(now);
      if (neighbors_[kept].size() < neighbors_[gone].size()) std::swap(kept, gone);
      absorb(kept, gone);
      merges.push_back(*edge);
      team.report(static_cast<double>(merges.size()) / static_cast<double>(sizes_.size()));
    }
    return merges;
  }

 private:
  void absorb(Id kept, Id gone) {
    std::vector<Id> moving = std::move(neighbors_[gone]);
    for (Id& other : moving) {
      other = sets_.find(other);
      table_.expect(gone, other);
      table_.expect(kept, other);
    }
    const double share = sizes_[gone] / (sizes_[kept] + sizes_[gone]);
    for (const Id other : moving) {
      if (other == kept || other == gone) continue;
      const Edge& old = table_.cell(gone, other);
      if (is_vacant(old)) continue;  // The list named it twice.
      const double cost = old.height;
      table_.erase(old);
      Edge& parallel = table_.cell(kept, other);
      if (is_vacant(parallel)) {
        parallel = {std::min(kept, other), std::max(kept, other), cost};
        neighbors_[kept].push_back(other);
        continue;
      }
      const double low = std::min(cost, parallel.height);
      const double high = std::max(cost, parallel.height);
      parallel.height = parallel_cost(rule_, parallel.height, cost, share);
      if (low < parallel.height && parallel.height < high) queue_.push(parallel);
    }
    sizes_[kept] += sizes_[gone];
    sets_.attach(gone, kept);
  }

  Update rule_;
  UnionFind sets_;
  std::vector<double> sizes_;
  std::vector<std::vector<Id>> neighbors_;  // by cluster: a member of each neighbour, and some leftovers
  EdgeTable table_;                         // between the present clusters
  EdgeQueue queue_;                         // holds each edge at its present cost, and at former ones
};

}  // namespace

Merges contract_edges(Index size, Edges edges, Update rule, Team& team) {
  Contraction contraction(size, edges, rule, team);
  Edges().swap(edges);
  return contraction.run(team);
}

}  // namespace fasthclust
