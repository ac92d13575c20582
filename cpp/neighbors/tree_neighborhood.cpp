#include "neighbors/tree_neighborhood.hpp"

#include <algorithm>
#include <cmath>

namespace fasthclust {

TreeNeighborhood::TreeNeighborhood(Centroids& centroids, Team& team)
    : Neighborhood(centroids.count()), centroids_(centroids), team_(team), tree_(centroids, team) {}

void TreeNeighborhood::restrict(const Scope& scope) {
  scope_ = scope;
  if (!scope.groups.empty()) tree_.regroup(scope.groups);
}

// Calls take(other, reach) for the clusters in reach, which it may cut.
template <class Take>
void TreeNeighborhood::probe(Id x, const Reach& reach, const Take& take) const {
  struct Taking : Probe {
    const Take* take;
  };
  const auto offer = [](Probe& self, Id other) { (*static_cast<Taking&>(self).take)(other, self.reach); };
  Taking taking{{offer, x, group_of(x), reach}, &take};
  tree_.search(taking);
}

void TreeNeighborhood::search(Id x) {
  // Looking beyond the limit leaves a bound that lasts for more rounds. That is cheap in few dimensions.
  const double limit = limit_of(x);
  if (known_[x].distance > widened(limit)) return;
  Nearest best{limit * (1 + 4.0 / static_cast<double>(centroids_.features() * centroids_.features()))};
  probe(x, centroids_.reach(x, best.distance), [&](Id other, Reach& reach) {
    if (!is_above(x, other) || !best.consider({other, centroids_.distance(x, other, best.limit())})) return;
    // Where one feature dwarfs the others, thousands of points are equally near. Between points the tree's bounds
    // are exact, so it can pass over them all.
    reach = scope_.ties_matter ? centroids_.reach(x, best.distance) : Reach{best.distance * (1 - 0x1p-53) - 0x1p-1074};
  });
  accept(x, best);
}

void TreeNeighborhood::search(std::span<const Id> batch) {
  if (batch.size() == 1) return search(batch[0]);
  // Fewer searches than this take less time than handing them to another thread.
  const Index fewest = centroids_.is_closed_form() ? ceil_div(256, centroids_.features() * centroids_.features()) : 4;
  const Index count = std::ssize(batch);
  team_.for_ranges(count, std::clamp<Index>(count / 8 / team_.size(), fewest, 1024), [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) search(batch[i]);
  });
}

void TreeNeighborhood::within(Id x, double limit, std::vector<Neighbor>& found) {
  probe(x, centroids_.reach(x, limit), [&](Id other, Reach&) {
    if (!is_above(x, other)) return;
    if (const double distance = centroids_.distance(x, other, limit); distance <= limit) {
      found.push_back({other, distance});
    }
  });
}

void TreeNeighborhood::under_ceiling(Id x, std::vector<Neighbor>& found) const {
  probe(x, {0, 1 + 8 * rounding}, [&](Id other, Reach&) {
    if (is_above(other, x)) found.push_back({other, centroids_.distance(x, other, infinity)});
  });
}

void TreeNeighborhood::merge(std::span<const Merge> merges) {
  team_.for_ranges(std::ssize(merges), 512, [&](Index begin, Index end, int) {
    for (const Merge& merge : merges.subspan(begin, end - begin)) {
      centroids_.merge(merge.a, merge.b);
      known_[merge.b] = {merge.height};
    }
  });
  tree_.follow(merges);
}

void TreeNeighborhood::resize(Id x) {
  const Merge change{no_id, x, 0};
  tree_.follow({&change, 1});
}

}  // namespace fasthclust
