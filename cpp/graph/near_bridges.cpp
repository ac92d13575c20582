#include "graph/near_bridges.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "formulas/ties.hpp"
#include "neighbors/kd_order.hpp"

namespace fasthclust {
namespace {

std::vector<Id> in_kd_order(const Embedding& points, Index size, Team& team) {
  std::vector<Id> ids(size);
  std::iota(ids.begin(), ids.end(), 0);
  Buffer<double> table(size * points.features);
  for (const Id id : ids) points.write_point(id, &table[id * points.features]);
  sort_into_kd_order(table.data(), points.features, ids, team);
  return ids;
}

// Borůvka's algorithm: in each round, every group takes its cheapest edge or bridge to another.
class SpanningBridges : NearBridges {
 public:
  SpanningBridges(const Components& components, const Embedding& points, Team& team)
      : NearBridges(components, points, Update::single, team), bounds_(places_.size()) {}

  Edges run(Edges edges) {
    const auto size = static_cast<Id>(places_.size());
    rename(edges, places_);
    for (Edge& edge : edges) edge.height = centroids_.distance(edge.a, edge.b, infinity);
    UnionFind sets(size);
    std::vector<Id> groups(size);
    Edges bridges;
    for (Id count = size; count > 1;) {
      for (Id x = 0; x < size; ++x) groups[x] = sets.find(x);
      std::erase_if(edges, [&](const Edge& edge) { return groups[edge.a] == groups[edge.b]; });
      for (const Edge& edge : cheapest_of_groups(groups, edges)) {
        if (edge.a == no_id || sets.find(edge.a) == sets.find(edge.b)) continue;
        sets.attach(sets.find(edge.a), sets.find(edge.b));
        --count;
        const auto [a, b] = std::minmax(observations_[edge.a], observations_[edge.b]);
        if (components_.of(a) != components_.of(b)) bridges.push_back({a, b, 0});
      }
    }
    return bridges;
  }

 private:
  Edges cheapest_of_groups(std::span<const Id> groups, const Edges& edges) {
    Edges cheapest(groups.size(), {no_id, no_id, infinity});
    for (const Edge& edge : edges) {
      for (const Id group : {groups[edge.a], groups[edge.b]}) {
        if (edge.height < cheapest[group].height) cheapest[group] = edge;
      }
    }
    tree_.regroup(groups);
    for (Id x = 0; x < std::ssize(groups); ++x) {
      Edge& best = cheapest[groups[x]];
      if (bounds_[x] >= best.height) continue;
      // Any bridge out of the group will do, since x itself may have none.
      search(x, groups[x], best.height, [&](Id other, double) {
        const Id own = components_.of(observations_[x]);
        if (own == components_.of(observations_[other])) return;
        const Edge edge = bridge(own, components_.of(observations_[other]));
        const Id a = places_[edge.a];
        const Id b = places_[edge.b];
        if (edge.height < best.height && (groups[a] == groups[x]) != (groups[b] == groups[x]))
          best = {a, b, edge.height};
      });
      bounds_[x] = best.height;
    }
    return cheapest;
  }

  std::vector<double> bounds_;  // by place: no bridge from there to another group is shorter
};

}  // namespace

// A step takes a few times less than to list one bridge and link along it. Most steps are earned search by search, so
// a hopeless attempt ends early.
NearBridges::NearBridges(const Components& components, const Embedding& points, Update rule, Team& team)
    : components_(components),
      observations_(in_kd_order(points, std::ssize(components.members()), team)),
      places_(observations_.size()),
      centroids_(points, observations_, {}, rule, team),
      tree_(centroids_, team),
      forest_(components, points, team),
      steps_left_(pair_count(components.count()) / 8),
      steps_per_search_(pair_count(components.count()) / std::ssize(places_)) {
  for (Id place = 0; place < std::ssize(places_); ++place) places_[observations_[place]] = place;
}

void NearBridges::spend(Index steps) {
  steps_left_ -= steps;
  if (steps_left_ < 0) throw TooFewBridgesNear();
}

Edge NearBridges::bridge(Id component, Id other) {
  spend(2);
  return forest_.closest_pair(component, other);
}

template <class See>
void NearBridges::search(Id x, Id group, const double& limit, const See& see) {
  // Thousands of clusters can be equally near. This reach stops just short of them.
  const auto reach_now = [&] { return limit > 0 ? centroids_.reach(x, limit * (1 - 9 * rounding)) : Reach{-1}; };
  const auto take = [&](Id other, Reach& reach) {
    spend(1);
    if (const double cost = centroids_.distance(x, other, infinity); cost < limit) see(other, cost);
    reach = reach_now();
  };
  struct Taking : Probe {
    decltype(&take) call;
  };
  const auto offer = [](Probe& self, Id other) { (*static_cast<Taking&>(self).call)(other, self.reach); };
  Taking taking{{offer, x, group, reach_now()}, &take};
  steps_left_ += steps_per_search_;
  tree_.search(taking);
}

Edges spanning_bridges(const Components& components, const Embedding& points, const Edges& edges, Team& team) {
  return SpanningBridges(components, points, team).run(edges);
}

WardBridges::WardBridges(const Components& components, const Embedding& points, Team& team)
    : NearBridges(components, points, Update::linear_ward, team), sets_(std::ssize(places_)) {
  clusters_.reserve(places_.size());
  for (const Id x : observations_) {
    clusters_.push_back({{{components.of(x), 1}}, components.members(components.of(x)).size() == 1});
  }
}

Id WardBridges::cheapest(Id x, double limit) {
  const Id own = sets_.find(places_[x]);
  Id found = no_id;
  search(own, own, limit, [&](Id other, double cost) {
    if (!are_bridged(own, other)) return;
    found = observations_[other];
    limit = cost;
  });
  return found;
}

bool WardBridges::are_bridged(Id x, Id y) {
  if (clusters_[x].has_whole_component && clusters_[y].has_whole_component) return true;
  for (const Part& own : clusters_[x].parts) {
    for (const Part& other : clusters_[y].parts) {
      if (own.component == other.component) continue;
      const Edge edge = bridge(own.component, other.component);
      const Id a = sets_.find(places_[edge.a]);
      const Id b = sets_.find(places_[edge.b]);
      if (std::minmax(a, b) == std::minmax(x, y)) return true;
    }
  }
  return false;
}

void WardBridges::merge(Id x, Id y) {
  Id gone = sets_.find(places_[x]);
  Id kept = sets_.find(places_[y]);
  if (centroids_.size(gone) > centroids_.size(kept)) std::swap(gone, kept);
  sets_.attach(gone, kept);
  centroids_.merge(gone, kept);
  const Merge merge{gone, kept, 0};
  tree_.follow({&merge, 1});

  const Cluster absorbed = std::move(clusters_[gone]);
  Cluster& cluster = clusters_[kept];
  cluster.has_whole_component |= absorbed.has_whole_component;
  std::vector<Part> both;
  both.reserve(absorbed.parts.size() + cluster.parts.size());
  std::ranges::merge(absorbed.parts, cluster.parts, std::back_inserter(both), {}, &Part::component, &Part::component);
  spend(std::ssize(both) / 16);
  cluster.parts.clear();
  for (const Part& part : both) {
    if (cluster.parts.empty() || cluster.parts.back().component != part.component) {
      cluster.parts.push_back(part);
      continue;
    }
    cluster.parts.back().size += part.size;
    cluster.has_whole_component |= cluster.parts.back().size == std::ssize(components_.members(part.component));
  }
}

}  // namespace fasthclust
