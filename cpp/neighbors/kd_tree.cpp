#include "neighbors/kd_tree.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "neighbors/kd_order.hpp"
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

constexpr Index fan_out = KdView::fan_out;
constexpr double absent = std::numeric_limits<double>::quiet_NaN();

Index rows_per_node(int level, Index features) { return 2 + (level == 0 ? 1 : 2) * features; }

}  // namespace

KdTree::KdTree(const Centroids& centroids, Team& team)
    : centroids_(centroids),
      team_(team),
      kernels_(kernels<SearchKernels>()),
      ids_(centroids.count()),
      places_(centroids.count()),
      live_(centroids.count()) {
  std::iota(ids_.begin(), ids_.end(), 0);
  build();
}

KdTree::Entry KdTree::entry(int level, Index child) const {
  const Index features = view_.features;
  return {view_.levels[level] + child / fan_out * fan_out * rows_per_node(level, features) + child % fan_out,
          level == 0 ? 0 : features * fan_out};
}

template <class Body>
void KdTree::for_each_child(int level, const Body& body) {
  team_.for_ranges(round_up(counts_[level], fan_out), level == 0 ? 4096 : 256, [&](Index begin, Index end, int) {
    for (Index child = begin; child < end; ++child) body(child);
  });
}

void KdTree::build() {
  const Index features = centroids_.features();
  counts_ = {live_};
  while (counts_.back() > fan_out) counts_.push_back(ceil_div(counts_.back(), fan_out));
  view_ = {.levels = {}, .level_count = static_cast<int>(counts_.size()), .features = features, .ids = ids_.data()};
  std::vector<Index> starts{0};
  for (int level = 0; level < view_.level_count; ++level) {
    starts.push_back(starts.back() + round_up(counts_[level], fan_out) * rows_per_node(level, features));
  }
  if (nodes_.size() < starts.back()) nodes_ = Buffer<double>(starts.back());
  for (int level = 0; level < view_.level_count; ++level) view_.levels[level] = nodes_.data() + starts[level];

  for_each_child(0, [&](Index place) { write_point(place); });
  for (int level = 1; level < view_.level_count; ++level) {
    for_each_child(level, [&](Index child) { fit_box(level, child); });
  }
}

void KdTree::write_point(Index place) {
  const Entry point = entry(0, place);
  const Id x = place < counts_[0] ? ids_[place] : no_id;
  if (x != no_id) places_[x] = static_cast<Id>(place);
  point.term() = x == no_id ? absent : radii_.empty() ? centroids_.term(x) : radii_[x];
  point.group() = x;
  for (Index k = 0; k < view_.features; ++k) point.lower(k) = x != no_id ? centroids_.center(x)[k] : absent;
}

// Absent points are NaN throughout, and std::min and std::max pass over a NaN in second place.
bool KdTree::fit_box(int level, Index child) {
  const Entry box = entry(level, child);
  const bool exists = child < counts_[level];
  const Entry first = entry(level - 1, exists ? child * fan_out : 0);
  bool changed = false;
  const auto fit = [&](double& edge, const double* members, double sign) {
    std::array<double, 4> greatest{-infinity, -infinity, -infinity, -infinity};
    for (Index c = 0; exists && c < fan_out; c += 4) {
      for (Index lane = 0; lane < 4; ++lane) greatest[lane] = std::max(greatest[lane], sign * members[c + lane]);
    }
    const double value = sign * std::max(std::max(greatest[0], greatest[1]), std::max(greatest[2], greatest[3]));
    changed |= std::exchange(edge, value) != value;
  };
  fit(box.term(), &first.term(), 1);
  if (box.term() == -infinity) box.term() = absent;
  box.group() = no_id;
  for (Index k = 0; k < view_.features; ++k) {
    fit(box.lower(k), &first.lower(k), -1);
    fit(box.upper(k), &first.upper(k), 1);
  }
  return changed;
}

void KdTree::fit_ancestors(Index place) {
  int level = 1;
  while (level < view_.level_count && fit_box(level, place /= fan_out)) ++level;
}

void KdTree::follow(std::span<const Merge> merges) {
  for (const Merge& merge : merges) {
    if (merge.a == no_id) continue;
    ids_[places_[merge.a]] = no_id;
    --live_;
  }
  if (2 * live_ < counts_[0]) {
    std::erase(ids_, no_id);
    sort_into_kd_order(centroids_.center(0), view_.features, ids_, team_);
    build();
    return;
  }
  team_.for_ranges(std::ssize(merges), 1024, [&](Index begin, Index end, int) {
    for (const Merge& merge : merges.subspan(begin, end - begin)) {
      if (merge.a != no_id) write_point(places_[merge.a]);
      write_point(places_[merge.b]);
    }
  });
  if (std::ssize(merges) * 2 * fan_out < counts_[0]) {
    for (const Merge& merge : merges) {
      fit_ancestors(places_[merge.b]);
      if (merge.a != no_id && places_[merge.a] / fan_out != places_[merge.b] / fan_out) fit_ancestors(places_[merge.a]);
    }
    return;
  }
  for (int level = 1; level < view_.level_count; ++level) {
    for_each_child(level, [&](Index child) { fit_box(level, child); });
  }
}

// A box belongs to a group when all that it holds does.
void KdTree::regroup(std::span<const Id> groups) {
  for_each_child(0, [&](Index place) { entry(0, place).group() = groups[ids_[std::min(place, counts_[0] - 1)]]; });
  for (int level = 1; level < view_.level_count; ++level) {
    for_each_child(level, [&](Index child) {
      if (child >= counts_[level]) return;
      const double* members = &entry(level - 1, child * fan_out).group();
      const Index count = std::min(fan_out, counts_[level - 1] - child * fan_out);
      entry(level, child).group() = std::count(members, members + count, members[0]) == count ? members[0] : no_id;
    });
  }
}

// The boxes only grow here. They shrink when a merge refits them.
void KdTree::set_squared_radius(Id x, double square) {
  radii_.resize(centroids_.count());
  Index child = places_[x];
  entry(0, child).term() = radii_[x] = square;
  for (int level = 1; level < view_.level_count; ++level) {
    double& greatest = entry(level, child /= fan_out).term();
    if (greatest >= square) return;
    greatest = square;
  }
}

void KdTree::search(Probe& probe) const {
  team_.checkpoint();  // With a dozen features, a search may read most of the tree.
  const double blur = centroids_.rule() == Update::single ? 0 : 0x1p-51;
  kernels_.search_tree(view_, centroids_.center(probe.id), blur, places_[probe.id], probe);
}

}  // namespace fasthclust
