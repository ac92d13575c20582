#include "graph/contraction.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "graph/edge_queue.hpp"
#include "support/prefetch.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

// Edges by their two ends, in either order: a hash table with linear probing that never grows.
class EdgeTable {
 public:
  explicit EdgeTable(const Edges& edges, Team& team)
      : cells_(static_cast<Index>(std::bit_ceil(2 * edges.size() + 2)), {no_id, no_id, 0}),
        mask_(cells_.size() - 1),
        shift_(std::countl_zero(static_cast<std::uint64_t>(mask_))) {
    for (Index k = 0; k < std::ssize(edges); ++k) {
      team.checkpoint();
      if (k + 16 < std::ssize(edges)) expect(edges[k + 16].a, edges[k + 16].b);
      cell(edges[k].a, edges[k].b) = edges[k];
    }
  }

  static bool is_vacant(const Edge& cell) { return cell.a == no_id; }

  void expect(Id x, Id y) const { prefetch(&cells_[home(std::min(x, y), std::max(x, y))]); }

  // The edge, or the vacant cell in which to put it.
  Edge& cell(Id x, Id y) {
    const auto [a, b] = std::minmax(x, y);
    Index place = home(a, b);
    while (!is_vacant(cells_[place]) && (cells_[place].a != a || cells_[place].b != b)) place = (place + 1) & mask_;
    return cells_[place];
  }

  // Moves back the edges that were probed past this cell.
  void erase(const Edge& cell) {
    Index hole = &cell - cells_.data();
    for (Index place = (hole + 1) & mask_; !is_vacant(cells_[place]); place = (place + 1) & mask_) {
      const Index probed = (place - home(cells_[place].a, cells_[place].b)) & mask_;
      if (probed >= ((place - hole) & mask_)) cells_[std::exchange(hole, place)] = cells_[place];
    }
    cells_[hole].a = no_id;
  }

 private:
  Index home(Id a, Id b) const {
    std::uint64_t key = (static_cast<std::uint64_t>(a) << 32 | static_cast<std::uint64_t>(b)) * 0x9e3779b97f4a7c15;
    key ^= key >> 32;
    return static_cast<Index>(key * 0x9e3779b97f4a7c15 >> shift_);
  }

  Buffer<Edge> cells_;
  Index mask_;
  int shift_;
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
      if (EdgeTable::is_vacant(old)) continue;  // The list named it twice.
      const double cost = old.height;
      table_.erase(old);
      Edge& parallel = table_.cell(kept, other);
      if (EdgeTable::is_vacant(parallel)) {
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
