#include "algorithms/boruvka.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/atomic_min.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

constexpr Index grain = 8192;

class Forest {
 public:
  Forest(Neighborhood& space, double height, Index most_rivals, Team& team)
      : space_(space),
        height_(height),
        most_rivals_(most_rivals),
        team_(team),
        component_(space.count()),
        sizes_(space.count(), 1),
        shortest_(space.count()),
        exits_(space.count()),
        doubtful_(space.count()) {
    std::iota(component_.begin(), component_.end(), 0);
  }

  Index components() const { return std::ssize(sizes_); }

  // Appends the round's edges.
  void grow(SpanningForest& found) {
    const auto largest = static_cast<Id>(std::ranges::max_element(sizes_) - sizes_.begin());
    std::fill_n(shortest_.begin(), components(), height_);
    std::fill_n(exits_.begin(), components(), std::numeric_limits<Id>::max());
    space_.restrict({.groups = component_, .limits = shortest_, .ties_matter = most_rivals_ > 0});

    for_each_point([&](Id x) {
      if (space_[x].id == no_id) return;
      if (component_[space_[x].id] == component_[x]) {
        space_.forget(x);
      } else {
        atomic_min(shortest_[component_[x]], space_[x].distance);
      }
    });
    if (space_.has_lists()) space_.recall(in_doubt(largest));
    space_.search(in_doubt(largest));

    // A point that may still hide a shorter edge blocks its component.
    for_each_point([&](Id x) {
      const auto [distance, neighbor, tied] = space_[x];
      const Id own = component_[x];
      if (neighbor == no_id ? distance <= widened(shortest_[own]) : distance == shortest_[own]) {
        atomic_min(exits_[own], neighbor == no_id ? no_id : x);
      }
    });
    exits_[largest] = no_id;
    if (most_rivals_ > 0) note_rivals(found);
    join(found.edges);
  }

 private:
  template <class Body>
  void for_each_point(const Body& body) {
    team_.for_ranges(space_.count(), grain, [&](Index begin, Index end, int) {
      for (auto x = static_cast<Id>(begin); x < end; ++x) body(x);
    });
  }

  // The points that might have an edge as short as their component's shortest so far.
  std::span<Id> in_doubt(Id skipped) {
    std::vector<Index> counts(ceil_div(space_.count(), grain));
    team_.for_ranges(space_.count(), grain, [&](Index begin, Index end, int) {
      Index next = begin;
      for (auto x = static_cast<Id>(begin); x < end; ++x) {
        doubtful_[next] = x;
        next += Index{space_[x].id == no_id} & Index{component_[x] != skipped} &
                Index{space_[x].distance <= widened(shortest_[component_[x]])};
      }
      counts[begin / grain] = next - begin;
    });
    Id* end = doubtful_.data() + counts[0];
    for (Index part = 1; part < std::ssize(counts); ++part) {
      const Id* first = &doubtful_[part * grain];
      end = end == first ? end + counts[part] : std::copy(first, first + counts[part], end);
    }
    return {doubtful_.data(), end};
  }

  bool has_exit(Id component) const { return exits_[component] != no_id && exits_[component] < space_.count(); }

  // `join` drops a chosen edge only from a cycle of equal edges, in which it is a rival for the component at its end.
  void note_rivals(SpanningForest& found) {
    std::vector<Neighbor> near;
    for (Id x = 0; x < space_.count() && !found.too_tied; ++x) {
      const Nearest& nearest = space_[x];
      const double limit = widened(shortest_[component_[x]]);
      if (nearest.id == no_id || nearest.distance > limit || !has_exit(component_[x])) continue;
      if (nearest.tied) {
        near.clear();
        space_.within(x, limit, near);
        for (const Neighbor& other : near) found.rivals.push_back({x, other.id, other.distance});
      } else if (exits_[component_[x]] != x) {
        found.rivals.push_back({x, nearest.id, nearest.distance});
      }
      found.too_tied = std::ssize(found.rivals) > most_rivals_;
    }
  }

  // Edges of equal length can close a cycle, of which any one may be left out.
  void join(Merges& edges) {
    UnionFind joined(components());
    for (Id c = 0; c < components(); ++c) {
      const Id x = exits_[c];
      if (!has_exit(c)) continue;
      const Id from = joined.find(c);
      const Id to = joined.find(component_[space_[x].id]);
      if (from == to) continue;
      joined.attach(std::max(from, to), std::min(from, to));
      edges.push_back({x, space_[x].id, space_[x].distance});
    }
    std::vector<Id>& renamed = exits_;
    std::vector<Id> sizes;
    for (Id c = 0; c < components(); ++c) {
      if (joined.is_root(c)) sizes.push_back(0);
      renamed[c] = joined.is_root(c) ? static_cast<Id>(sizes.size() - 1) : renamed[joined.find(c)];
      sizes[renamed[c]] += sizes_[c];
    }
    sizes_ = std::move(sizes);
    for_each_point([&](Id x) { component_[x] = renamed[component_[x]]; });
  }

  Neighborhood& space_;
  double height_;
  Index most_rivals_;
  Team& team_;
  std::vector<Id> component_;  // by point
  std::vector<Id> sizes_;      // by component, as are the next two
  std::vector<double> shortest_;
  std::vector<Id> exits_;  // the point at which the shortest edge starts
  Buffer<Id> doubtful_;
};

}  // namespace

SpanningForest boruvka(Neighborhood& space, double height, Index most_rivals, Team& team) {
  SpanningForest found;
  found.edges.reserve(space.count());
  Forest forest(space, height, most_rivals, team);
  for (Index before = -1; forest.components() > 1 && std::ssize(found.edges) > before && !found.too_tied;) {
    before = std::ssize(found.edges);
    forest.grow(found);
    team.report(1 - std::log(forest.components()) / std::log(space.count()));
  }
  space.restrict({});
  return found;
}

}  // namespace fasthclust
