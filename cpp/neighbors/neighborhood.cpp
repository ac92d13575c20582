#include "neighbors/neighborhood.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "support/atomic_min.hpp"

namespace fasthclust {
namespace {

constexpr Index most_probes = 96;

// Batches that give each thread several tasks, in whole register tiles.
Index probes_per_task(Index batch, Index threads) {
  return std::clamp<Index>(round_up(batch / (2 * threads), 6), 6, most_probes);
}

template <class Kind>
void search_together(const Finder& finder, std::vector<Kind>& probes) {
  std::vector<Probe*> pointers(probes.size());
  std::ranges::transform(probes, pointers.begin(), [](Kind& probe) { return &probe; });
  if (!pointers.empty()) finder.search(pointers, 0, 1);
}

}  // namespace

struct Neighborhood::Best {
  Neighbor nearest;
  double runner_up = infinity;

  double limit() const { return nearest.distance * (1 + rounding); }

  bool consider(const Neighbor& candidate) {
    if (candidate.id == nearest.id) return false;
    const bool better = candidate.distance < nearest.distance ||
                        (candidate.distance == nearest.distance && (nearest.id == no_id || candidate.id < nearest.id));
    runner_up = std::min(runner_up, better ? nearest.distance : candidate.distance);
    if (better) nearest = candidate;
    return better;
  }
};

// Works out the dissimilarity of all that is offered.
struct Neighborhood::ExactProbe : Probe {
  const Neighborhood* space;
  Best best;

  ExactProbe(const Neighborhood& owner, Id x, double limit)
      : Probe{take, x, owner.group_of(x), owner.centroids_->reach(x, limit)}, space(&owner), best{{no_id, limit}} {}

  static void take(Probe& probe, Id other, double /*square*/) {
    auto& self = static_cast<ExactProbe&>(probe);
    const Neighborhood& space = *self.space;
    if (self.best.consider({other, space.clusters_.distance(self.id, other, self.best.limit())})) {
      self.reach = space.centroids_->reach(self.id, self.best.nearest.distance);
    }
  }
};

// Collects the least lower bounds.
struct Neighborhood::ListProbe : Probe {
  const Centroids* centroids = nullptr;
  Shortlist* list = nullptr;
  Index length = 0;

  static void take(Probe& probe, Id other, double square) {
    auto& self = static_cast<ListProbe&>(probe);
    self.list->add({other, self.centroids->lower_bound(self.id, other, square)}, self.length);
    self.reach = self.centroids->reach(self.id, self.list->floor());
  }
};

Neighborhood::Neighborhood(const Clusters& clusters, Buffer<Shortlist> lists, OnTie on_tie, Team& team)
    : clusters_(clusters),
      on_tie_(on_tie),
      team_(team),
      known_(clusters.count(), {no_id, 0}),
      lists_(std::move(lists)),
      heirs_(clusters.count()) {}

Neighborhood::Neighborhood(Centroids& centroids, Finder& finder, Index list_length, OnTie on_tie, Team& team)
    : Neighborhood(centroids, Buffer<Shortlist>(list_length > 0 ? centroids.count() : 0), on_tie, team) {
  centroids_ = &centroids;
  finder_ = &finder;
  list_length_ = list_length;
  for (Shortlist& list : lists_) {
    list.clear();
    list.lower_floor(0);
  }
}

void Neighborhood::restrict(const Scope& scope) {
  scope_ = scope;
  if (can_search() && !scope.groups.empty()) finder_->regroup(scope.groups);
}

void Neighborhood::accept(Id x, const Best& best) {
  known_[x] = best.nearest;
  if (best.nearest.id == no_id) return;
  if (!scope_.limits.empty()) atomic_min(scope_.limits[group_of(x)], best.nearest.distance);
  if (on_tie_ != OnTie::choose && scope_.groups.empty() && within_rounding(best.nearest.distance, best.runner_up)) {
    throw Tie();
  }
}

// Replaces bounds by dissimilarities, from the least on, until the next bound is clearly worse than the best.
void Neighborhood::recall(Id x) {
  Shortlist& list = lists_[x];
  Best best;
  std::array<Neighbor, Shortlist::capacity> checked;
  auto checked_end = checked.begin();
  Index k = 0;
  for (; k < list.count() && list[k].distance <= best.limit(); ++k) {
    const Id other = heirs_.peek(list[k].id);
    if (group_of(other) == group_of(x)) continue;
    if (std::ranges::find(checked.begin(), checked_end, other, &Neighbor::id) != checked_end) continue;
    *checked_end = {other, clusters_.distance(x, other, infinity)};
    best.consider(*checked_end++);
  }
  list.drop_first(k);
  std::for_each(checked.begin(), checked_end, [&](const Neighbor& entry) { list.add(entry, Shortlist::capacity); });
  if (best.limit() < list.floor()) {
    accept(x, best);
  } else {
    known_[x] = {no_id, std::min(best.nearest.distance, list.floor())};
  }
}

void Neighborhood::recall(std::span<const Id> batch) {
  team_.for_ranges(std::ssize(batch), 16, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) recall(batch[i]);
  });
}

void Neighborhood::search_exactly(std::span<const Id> batch) {
  std::vector<ExactProbe> probes;
  // Looking beyond the limit leaves a bound that lasts for more rounds. That is cheap in few dimensions.
  const double beyond = 1 + 4.0 / static_cast<double>(centroids_->features() * centroids_->features());
  for (const Id x : batch) {
    const double limit = scope_.limits.empty() ? infinity : atomic_read(scope_.limits[group_of(x)]);
    if (known_[x].distance > limit) continue;
    ExactProbe probe(*this, x, limit * beyond);
    if (finder_->gains_from_order()) {
      probes.push_back(probe);
    } else {  // One at a time, each gains from the limit that the last has lowered.
      finder_->search(std::array<Probe*, 1>{&probe}, 0, 1);
      accept(x, probe.best);
    }
  }
  search_together(*finder_, probes);
  for (const ExactProbe& probe : probes) accept(probe.id, probe.best);
}

void Neighborhood::search_for_lists(std::span<const Id> batch) {
  std::vector<ListProbe> probes;
  probes.reserve(batch.size());
  for (const Id x : batch) {
    lists_[x].clear();
    probes.push_back({{ListProbe::take, x, group_of(x), {}}, centroids_, &lists_[x], list_length_});
  }
  search_together(*finder_, probes);
  // Where the bounds were too coarse to vouch for anyone, look again without them.
  std::vector<Id> undecided;
  for (const Id x : batch) {
    recall(x);
    if (known_[x].id == no_id) undecided.push_back(x);
  }
  if (!undecided.empty()) search_exactly(undecided);
}

void Neighborhood::search_in_parts(Id x) {
  const int parts = finder_->useful_parts();
  const auto search_part = [&](int part) {
    ExactProbe probe(*this, x, infinity);
    finder_->search(std::array<Probe*, 1>{&probe}, part, parts);
    return probe.best;
  };
  if (parts == 1) {
    accept(x, search_part(0));
    return;
  }
  std::vector<Best> found(parts);
  team_.for_each(parts, [&](Index part, int) { found[part] = search_part(static_cast<int>(part)); });
  Best best;
  for (const Best& part : found) {
    if (part.nearest.id != no_id) best.consider(part.nearest);
    best.runner_up = std::min(best.runner_up, part.runner_up);
  }
  accept(x, best);
}

void Neighborhood::search(std::span<Id> batch) {
  if (batch.size() == 1 && !has_lists() && scope_.limits.empty()) {
    search_in_parts(batch[0]);
    return;
  }
  if (finder_->gains_from_order()) std::ranges::sort(batch, {}, [&](Id x) { return finder_->place(x); });
  const Index count = std::ssize(batch);
  const Index grain = finder_->gains_from_order()
                          ? probes_per_task(count, team_.size())
                          : std::clamp<Index>(count / 8 / team_.size(), centroids_->searches_worth_sharing(), 1024);
  team_.for_ranges(count, grain, [&](Index begin, Index end, int) {
    const auto part = batch.subspan(begin, end - begin);
    has_lists() ? search_for_lists(part) : search_exactly(part);
  });
}

// Lance and Williams's rules are monotone, so they turn bounds for the parts into bounds for the whole.
void Neighborhood::merge_lists(const Merge& merge, const Join& join) {
  const std::array<Shortlist, 2> parts{lists_[merge.a], lists_[merge.b]};
  struct Candidate {
    Id id;
    std::array<double, 2> bounds;
  };
  std::array<Candidate, 2 * Shortlist::capacity> candidates;  // NOLINT(*-member-init): filled before it is read
  auto end = candidates.begin();
  for (std::size_t side = 0; side < 2; ++side) {
    for (Index k = 0; k < parts[side].count(); ++k) {
      const Id other = heirs_.peek(parts[side][k].id);
      if (other == merge.b) continue;
      const auto found = std::ranges::find(candidates.begin(), end, other, &Candidate::id);
      if (found == end) *end++ = {other, {parts[0].floor(), parts[1].floor()}};
      found->bounds[side] = std::min(found->bounds[side], parts[side][k].distance);
    }
  }
  with_rule(centroids_->rule(), [&]<Update Rule> {
    const auto bound = [&](double a, double b, double size) {
      return (1 - rounding) * updated<Rule>(std::max(a, join.height), std::max(b, join.height), size, join);
    };
    Shortlist& list = lists_[merge.b];
    list.clear();
    // Only Ward's rule depends on the size of the third cluster, and it does so monotonically.
    list.lower_floor(
        std::min(bound(parts[0].floor(), parts[1].floor(), 1), bound(parts[0].floor(), parts[1].floor(), 0x1p40)));
    std::for_each(candidates.begin(), end, [&](const Candidate& c) {
      list.add({c.id, bound(c.bounds[0], c.bounds[1], clusters_.size(c.id))}, Shortlist::capacity);
    });
  });
}

void Neighborhood::merge(std::span<Merge> merges) {
  std::vector<Join> joins(has_lists() ? merges.size() : 0);
  team_.for_ranges(std::ssize(merges), has_lists() ? 32 : 512, [&](Index begin, Index end, int) {
    for (Index m = begin; m < end; ++m) {
      Merge& merge = merges[m];
      if (clusters_.size(merge.a) > clusters_.size(merge.b)) std::swap(merge.a, merge.b);
      if (has_lists()) joins[m] = {clusters_.size(merge.a), clusters_.size(merge.b), merge.height};
      centroids_->merge(merge.a, merge.b);
      heirs_.attach(merge.a, merge.b);
      known_[merge.b] = {no_id, merge.height};
    }
  });
  team_.for_ranges(std::ssize(joins), 16, [&](Index begin, Index end, int) {
    for (Index m = begin; m < end; ++m) merge_lists(merges[m], joins[m]);
  });
  finder_->follow(merges);
}

}  // namespace fasthclust
