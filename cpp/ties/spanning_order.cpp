#include "ties/spanning_order.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <stdexcept>
#include <vector>

#include "support/neighbor.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

template <class T, class After>
using LeastFirst = std::priority_queue<T, std::vector<T>, After>;

// The tree so far. Each cluster is named by its lowest observation, which is its slot in R.
class Forest {
 public:
  explicit Forest(Index n) : sets_(n), nodes_(n), slots_(n), parents_(n, no_id) {
    std::iota(nodes_.begin(), nodes_.end(), 0);
    std::iota(slots_.begin(), slots_.end(), 0);
  }

  Id slot_of(Id observation) { return sets_.find(observation); }

  void merge(Id lower, Id higher) {
    sets_.attach(higher, lower);
    nodes_[lower] = parents_[nodes_[lower]] = parents_[nodes_[higher]] = static_cast<Id>(slots_.size());
    slots_.push_back(lower);
    parents_.push_back(no_id);
  }

  // Which of the clusters that hold `targets`, all equally near, R has cached for `slot`. It scans when the slot is
  // made, and again whenever its choice merges. Node numbers serve as times.
  Id cached(Id slot, std::vector<Id>& targets, const Team& team) const {
    for (Id now = nodes_[slot];;) {
      team.checkpoint();
      for (Id& node : targets) {
        while (parents_[node] != no_id && parents_[node] <= now) node = parents_[node];
      }
      const Id choice = std::ranges::min(targets, {}, [&](Id node) { return slots_[node]; });
      if (parents_[choice] == no_id) return slots_[choice];
      now = parents_[choice];
    }
  }

 private:
  UnionFind sets_;
  std::vector<Id> nodes_;  // by slot
  std::vector<Id> slots_;  // by node, as is the next
  std::vector<Id> parents_;
};

struct Arc {
  Id from;  // slots, as they were before this height
  Id to;
  Id target;  // the observation at the far end
};

// The lowest slot takes its cached neighbour, and then always the lowest of the neighbours that it has gained.
void merge_at_one_height(std::vector<Arc>& arcs, double height, Forest& forest, Merges& merges, const Team& team) {
  std::ranges::sort(arcs, {}, &Arc::from);
  LeastFirst<Id, std::greater<>> reached;
  std::vector<Id> targets;
  for (auto next = arcs.begin(); next != arcs.end();) {
    const Id slot = next->from;
    const auto own = std::ranges::equal_range(arcs, slot, {}, &Arc::from);
    next = own.end();
    if (forest.slot_of(slot) != slot) continue;
    const auto absorb = [&](Id other) {
      if (forest.slot_of(other) == slot) return;
      forest.merge(slot, other);
      merges.push_back({slot, other, height});
      for (const Arc& arc : std::ranges::equal_range(arcs, other, {}, &Arc::from)) reached.push(arc.to);
    };
    targets.clear();
    for (const Arc& arc : own) {
      targets.push_back(arc.target);
      reached.push(arc.to);
    }
    if (std::ranges::any_of(own, [&](const Arc& arc) { return arc.to != own.front().to; })) {
      absorb(forest.cached(slot, targets, team));
    }
    while (!reached.empty()) {
      const Id other = reached.top();
      reached.pop();
      absorb(other);
    }
  }
}

// Prim's algorithm from observation 0, which takes the lowest of equally near observations.
Merges single_linkage_as_scipy(Index n, const Merges& edges, Team& team) {
  std::vector<Index> starts(n + 2);
  for (const Merge& edge : edges) {
    ++starts[edge.a + 2];
    ++starts[edge.b + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Neighbor> neighbors(2 * std::ssize(edges));
  for (const Merge& edge : edges) {
    neighbors[starts[edge.a + 1]++] = {edge.b, edge.height};
    neighbors[starts[edge.b + 1]++] = {edge.a, edge.height};
  }

  LeastFirst<Neighbor, decltype([](const Neighbor& a, const Neighbor& b) { return b < a; })> frontier;
  std::vector<double> distances(n, infinity);  // from the visited; -infinity for those
  Merges merges;
  merges.reserve(n - 1);
  for (Id last = 0; std::ssize(merges) < n - 1; last = merges.back().b) {
    team.checkpoint();
    distances[last] = -infinity;
    for (Index k = starts[last]; k < starts[last + 1]; ++k) {
      if (neighbors[k].distance >= distances[neighbors[k].id]) continue;
      distances[neighbors[k].id] = neighbors[k].distance;
      frontier.push(neighbors[k]);
    }
    while (!frontier.empty() && distances[frontier.top().id] == -infinity) frontier.pop();
    if (frontier.empty()) throw std::runtime_error("the dissimilarities changed during the call");
    merges.push_back({last, frontier.top().id, frontier.top().distance});
  }
  sort_by_height(merges, team);
  return merges;
}

Merges single_linkage_as_r(Index n, Merges edges, Team& team) {
  sort_by_height(edges, team);
  Forest forest(n);
  Merges merges;
  merges.reserve(n - 1);
  std::vector<Arc> arcs;
  for (auto edge = edges.begin(); edge != edges.end();) {
    team.checkpoint();
    const double height = edge->height;
    for (arcs.clear(); edge != edges.end() && edge->height == height; ++edge) {
      const Id a = forest.slot_of(edge->a);
      const Id b = forest.slot_of(edge->b);
      if (a != b) arcs.insert(arcs.end(), {{a, b, edge->b}, {b, a, edge->a}});
    }
    merge_at_one_height(arcs, height, forest, merges, team);
  }
  return merges;
}

}  // namespace

Merges single_linkage_as(bool r, Index n, Merges edges, Team& team) {
  return r ? single_linkage_as_r(n, std::move(edges), team) : single_linkage_as_scipy(n, edges, team);
}

}  // namespace fasthclust
