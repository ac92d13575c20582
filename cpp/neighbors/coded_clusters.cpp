#include "neighbors/coded_clusters.hpp"

#include <numeric>

#include "neighbors/ball_partition.hpp"

namespace fasthclust {

CodedClusters::CodedClusters(const Centroids& centroids, Team& team)
    : centroids_(centroids), team_(team), live_(centroids.count()), homes_(live_, 0), places_(live_), groups_(live_) {
  std::iota(groups_.begin(), groups_.end(), 0);
  for (int thread = 0; thread < team.size(); ++thread) {
    workspaces_.push_back({Encoder(centroids.features()), std::vector<double>(centroids.features())});
  }
}

CodedBall::Cluster CodedClusters::cluster(Id x, int thread) {
  double* center = workspaces_[thread].center.data();
  centroids_.write_center(x, center);
  return {x, groups_[x], center};
}

void CodedClusters::follow(std::span<const Merge> merges) {
  for (const Merge& merge : merges) {
    changed_.push_back(merge.b);
    if (merge.a == no_id) continue;
    gone_.push_back(merge.a);
    --live_;
  }
}

void CodedClusters::regroup(std::span<const Id> groups) {
  std::ranges::copy(groups, groups_.begin());
  for (CodedBall& ball : balls_) ball.regroup(groups_);
}

void CodedClusters::sort_by_place(std::vector<Id>& ids) const {
  std::ranges::sort(ids, {}, [&](Id x) { return Index{homes_[x]} << 32 | places_[x]; });
}

// Codes the clusters in the places that they have.
void CodedClusters::write_codes(std::span<const Id> ids) {
  static std::atomic<std::uint32_t> editions = 0;  // An engine may still hold the codes of a strategy that declined.
  const std::uint32_t edition = ++editions;
  for (const Id x : ids) balls_[homes_[x]].set_edition(edition);
  for_clusters(std::ssize(ids), [&](Index i, int thread) {
    balls_[homes_[ids[i]]].write(cluster(ids[i], thread), workspaces_[thread].encoder, places_[ids[i]]);
  });
  for (const Id x : ids) balls_[homes_[x]].admit(places_[x]);
}

void CodedClusters::build() {
  std::vector<Id> ids;
  for (Id x = 0; x < std::ssize(homes_); ++x) {
    if (homes_[x] != no_id) ids.push_back(x);
  }
  balls_.clear();
  for (const std::span<Id> members : partition_into_balls(centroids_, ids, team_)) {
    balls_.emplace_back(centroids_, members, team_);
    for (Id place = 0; place < std::ssize(members); ++place) {
      homes_[members[place]] = static_cast<Id>(balls_.size() - 1);
      places_[members[place]] = place;
    }
  }
  write_codes(ids);
  for (CodedBall& ball : balls_) ball.regroup(groups_);
  built_with_ = live_;
}

void CodedClusters::catch_up(Index queries) {
  for (const Id x : gone_) {
    if (!balls_.empty()) balls_[homes_[x]].remove(places_[x]);
    homes_[x] = no_id;
  }
  gone_.clear();
  if (balls_.empty() || (balls_.size() > 1 ? 3 : 8) * live_ < built_with_) {
    build();
    changed_.clear();
  }
  for (CodedBall& ball : balls_) {
    if (!ball.compact_for(queries, team_)) continue;
    for (Id place = 0; place < ball.places(); ++place) places_[ball.id_at(place)] = place;
  }
  std::erase_if(changed_, [&](Id x) { return homes_[x] == no_id; });
  sort_by_place(changed_);
  changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
  write_codes(changed_);
  changed_.clear();
}

}  // namespace fasthclust
