#include "graph/ward.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "graph/cheapest_first.hpp"
#include "graph/edge_costs.hpp"
#include "graph/hub.hpp"
#include "support/buffer.hpp"

namespace fasthclust {
namespace {

// The tree so far, and the cost of merging any two of its roots.
class WardForest {
 public:
  struct Node {
    Id parent;  // itself while it is live, and then any ancestor
    Id slot;    // its lowest observation
    Id size;
    Id mark;  // free for the user
  };

  WardForest(Index size, Means& means, Team& team) : size_(size), means_(means), team_(team), nodes_(2 * size - 1) {
    for (Id x = 0; x < size; ++x) nodes_[x] = {x, x, 1, 0};
    merges_.reserve(size - 1);
  }

  Id node_count() const { return static_cast<Id>(size_ + std::ssize(merges_)); }
  Node& operator[](Id x) { return nodes_[x]; }
  bool is_live(Id x) const { return nodes_[x].parent == x; }
  bool is_euclidean() const { return means_.is_euclidean(); }

  Id root(Id x) {
    while (!is_live(x)) x = nodes_[x].parent = nodes_[nodes_[x].parent].parent;
    return x;
  }

  double squared_distance(Id x, Id y) const { return means_.squared_distance(nodes_[x].slot, nodes_[y].slot); }
  double cost(Id x, Id y) const { return ward_factor(nodes_[x].size, nodes_[y].size) * squared_distance(x, y); }

  Id join(const Edge& edge) {
    const Id joined = node_count();
    const auto [kept, gone] =
        std::minmax({nodes_[edge.a], nodes_[edge.b]}, [](auto x, auto y) { return x.slot < y.slot; });
    nodes_[joined] = {joined, kept.slot, kept.size + gone.size, 0};
    nodes_[edge.a].parent = nodes_[edge.b].parent = joined;
    means_.merge(kept.slot, gone.slot, static_cast<double>(gone.size) / nodes_[joined].size);
    merges_.push_back({kept.slot, gone.slot, means_.height(edge.height)});
    team_.report(static_cast<double>(merges_.size()) / static_cast<double>(size_));
    return joined;
  }

  Merges take_merges() { return std::move(merges_); }

 private:
  Index size_;
  Means& means_;
  Team& team_;
  Buffer<Node> nodes_;
  Merges merges_;
};

// Clusters that may merge along edges. Each has a list of its neighbours, under the names that they had when it was
// last read. A cluster whose long list is read again and again becomes a hub, and then lists only the other hubs.
class AlongEdges {
 public:
  AlongEdges(WardForest& forest, std::vector<std::vector<Id>> lists, WardBridges* bridges)
      : forest_(forest), bridges_(bridges), lists_(std::move(lists)), readings_(forest.node_count()) {}

  bool is_live(Id x) const { return forest_.is_live(x); }

  Edge cheapest_edge(Id x) {
    update_list(x);
    return search(x);
  }

  Edge merge(const Edge& edge) {
    const auto [small, large] = std::minmax({edge.a, edge.b}, [this](Id x, Id y) { return weight(x) < weight(y); });
    const Id from = forest_[small].slot;
    const Id into = forest_[large].slot;
    std::vector<Id> list = std::move(lists_[into]);
    std::vector<Id> added = std::move(lists_[from]);
    const std::uint8_t readings = is_hub(large) || 4 * added.size() < list.size() ? readings_[into] : 0;
    auto hub = is_hub(large) ? hubs_.extract(into) : Hubs::node_type();
    if (is_hub(small)) {
      hubs_.extract(from).mapped().append_neighbors(added);
    } else if (hub) {
      introduce_to_hubs(large, added);
    }
    const double gap = hub ? std::sqrt(forest_.squared_distance(small, large)) : 0;
    list.insert(list.end(), added.begin(), added.end());

    const Id joined = forest_.join(edge);
    if (bridges_ != nullptr) bridges_->merge(from, into);
    const Id slot = forest_[joined].slot;
    lists_[slot] = std::move(list);
    readings_[slot] = readings;
    if (hub) {
      hub.mapped().travel(gap * forest_[small].size / forest_[joined].size);
      hub.key() = slot;
      hubs_.insert(std::move(hub));
    }
    update_list(joined);
    if (!hubs_.empty() && !is_hub(joined)) {
      for (const Id other : lists_[slot]) {
        if (is_hub(other)) add_to_hub(other, joined);
      }
    }
    return search(joined);
  }

 private:
  using Hubs = std::unordered_map<Id, Hub>;

  static constexpr std::size_t long_list = 256;
  static constexpr std::uint8_t readings_of_hub = 24;

  bool is_hub(Id x) { return readings_[forest_[x].slot] == readings_of_hub; }

  // Which of two clusters hands its neighbours to the other.
  std::pair<bool, Index> weight(Id x) {
    const Id slot = forest_[x].slot;
    return {is_hub(x), is_hub(x) ? hubs_.at(slot).count() : std::ssize(lists_[slot])};
  }

  // Leaves each neighbour once, under its present name.
  void update_list(Id x) {
    std::vector<Id>& list = lists_[forest_[x].slot];
    forest_[x].mark = 1;
    auto end = list.begin();
    for (const Id listed : list) {
      const Id other = *end = forest_.root(listed);
      end += 1 - std::exchange(forest_[other].mark, 1);
    }
    list.erase(end, list.end());
    for (const Id other : list) forest_[other].mark = 0;
    forest_[x].mark = 0;
  }

  void add_to_hub(Id x, Id neighbor) {
    Hub& hub = hubs_.at(forest_[x].slot);
    hub.add(neighbor, forest_[neighbor].size, std::sqrt(forest_.squared_distance(x, neighbor)));
    hub.tidy([this](Id other) { return is_live(other); });
  }

  // Two hubs both move, so no heap can hold their edge.
  void introduce_to_hubs(Id x, const std::vector<Id>& neighbors) {
    for (const Id listed : neighbors) {
      const Id other = forest_.root(listed);
      if (other != x && is_hub(other)) {
        lists_[forest_[other].slot].push_back(x);
      }
    }
  }

  Edge search(Id x) {
    const Id slot = forest_[x].slot;
    std::vector<Id>& list = lists_[slot];
    if (list.size() >= long_list && forest_.is_euclidean() && !is_hub(x) && ++readings_[slot] == readings_of_hub) {
      hubs_.try_emplace(slot);
      introduce_to_hubs(x, list);
    }
    if (is_hub(x)) {
      std::erase_if(list, [&](Id other) {
        if (!is_hub(other)) add_to_hub(x, other);
        return !is_hub(other);
      });
    }
    Edge best{no_id, x, infinity};
    for (const Id other : list) {
      // An edge to a younger cluster limits the search for a bridge, too.
      if (other < x || bridges_ != nullptr) keep_cheaper(best, other, forest_.cost(x, other));
    }
    if (is_hub(x)) {
      hubs_.at(slot).find_cheapest(
          best, forest_[x].size, [this](Id other) { return is_live(other); },
          [&](Id other) { return forest_.squared_distance(x, other); });
    }
    if (const Id far_end = bridges_ != nullptr ? bridges_->cheapest(slot, best.height) : no_id; far_end != no_id) {
      const Id other = forest_.root(far_end);
      keep_cheaper(best, other, forest_.cost(x, other));
    }
    return best;
  }

  WardForest& forest_;
  WardBridges* bridges_;  // edges besides those in the lists, or null
  // All by slot.
  std::vector<std::vector<Id>> lists_;
  std::vector<std::uint8_t> readings_;  // of a long list, since the last merge with one of a like length
  Hubs hubs_;
};

// Clusters of which any two may merge.
class Unconstrained {
 public:
  explicit Unconstrained(WardForest& forest) : forest_(forest) {
    for (Id x = 0; x < forest.node_count(); ++x) {
      if (is_live(x)) live_.push_back(x);
    }
  }

  bool is_live(Id x) const { return forest_.is_live(x); }

  Edge cheapest_edge(Id x) const {
    Edge best{no_id, x, infinity};
    for (auto other = live_.begin(); *other < x; ++other) keep_cheaper(best, *other, forest_.cost(x, *other));
    return best;
  }

  Edges cheapest_edges(Team& team) const {
    Edges edges(live_.size() - 1);
    team.for_each(std::ssize(edges), [&](Index k, int) { edges[k] = cheapest_edge(live_[k + 1]); });
    return edges;
  }

  Edge merge(const Edge& edge) {
    live_.push_back(forest_.join(edge));
    for (const Id gone : {edge.a, edge.b}) live_.erase(std::ranges::lower_bound(live_, gone));
    return cheapest_edge(live_.back());
  }

 private:
  WardForest& forest_;
  std::vector<Id> live_;  // in order
};

}  // namespace

Merges ward_along_edges(Index size, Edges edges, Means& means, double nanoseconds, bool joins, Team& team) {
  WardForest forest(size, means, team);
  set_costs(edges, nanoseconds, team, [&](Id a, Id b) { return means.squared_distance(a, b); });
  {
    AlongEdges clusters(forest, neighbor_lists(size, edges, team), nullptr);
    edges = cheapest_edges(size, edges);
    merge_cheapest_first(clusters, edges, team);
  }
  if (joins) {
    Unconstrained components(forest);
    merge_cheapest_first(components, components.cheapest_edges(team), team);
  }
  return forest.take_merges();
}

Merges ward_along_edges(Index size, const Edges& edges, WardBridges& bridges, Means& means, Team& team) {
  WardForest forest(size, means, team);
  AlongEdges clusters(forest, neighbor_lists(size, edges, team), &bridges);
  Edges cheapest(size);
  for (Id x = 0; x < size; ++x) cheapest[x] = clusters.cheapest_edge(x);
  merge_cheapest_first(clusters, cheapest, team);
  return forest.take_merges();
}

}  // namespace fasthclust
