// The codes of all the live clusters, ball by ball, kept up to date with the merges.
#pragma once

#include <span>
#include <vector>

#include "neighbors/coded_ball.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

class CodedClusters {
 public:
  CodedClusters(const Centroids& centroids, Team& team);

  // As in BatchSearch. Merges are only noted.
  void follow(std::span<const Merge> merges);
  void regroup(std::span<const Id> groups);

  // Brings the codes up to date, before a search of so many queries. For `all` of them it leaves no empty places.
  static constexpr Index all = std::numeric_limits<Id>::max();
  void catch_up(Index queries);

  Index live() const { return live_; }
  std::span<const CodedBall> balls() const { return balls_; }
  Id home(Id x) const { return homes_[x]; }
  Id group(Id x) const { return groups_[x]; }
  std::span<const Id> places() const { return places_; }
  void sort_by_place(std::vector<Id>& ids) const;

  // Valid until this thread's next call.
  CodedBall::Cluster cluster(Id x, int thread);

  // Calls body(i, thread) for each i below `count`, for work of about one pass over a centre.
  template <class Body>
  void for_clusters(Index count, const Body& body) const {
    const Index grain = round_up(ceil_div(1 << 14, centroids_.features()), strip_width);
    team_.for_ranges(count, grain, [&](Index begin, Index end, int thread) {
      for (Index i = begin; i < end; ++i) body(i, thread);
    });
  }

 private:
  struct alignas(128) Workspace {
    Encoder encoder;
    std::vector<double> center;
  };

  void build();
  void write_codes(std::span<const Id> ids);

  const Centroids& centroids_;
  Team& team_;
  Index live_;
  Index built_with_ = 0;
  std::vector<CodedBall> balls_;
  std::vector<Id> homes_;  // by id, as are the next two; no_id for the dead
  std::vector<Id> places_;
  std::vector<Id> groups_;
  std::vector<Id> gone_;  // since the last search, as is the next
  std::vector<Id> changed_;
  std::vector<Workspace> workspaces_;
};

}  // namespace fasthclust
