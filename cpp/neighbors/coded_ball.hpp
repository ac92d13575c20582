// The clusters of one ball, coded relative to its middle.
#pragma once

#include <span>
#include <vector>

#include "neighbors/code_scan.hpp"
#include "neighbors/principal_axes.hpp"

namespace fasthclust {

class CodedBall {
 public:
  // Puts `members` in the order of their places. Each place must then be written and admitted.
  CodedBall(const Centroids& centroids, std::span<Id> members, Team& team)
      : CodedBall(centroids, CenterSample(centroids, members), members, team) {}

  const Codes& codes() const { return codes_; }
  Index places() const { return codes_.full.count(); }
  Index panels() const { return ceil_div(places(), panel_width); }
  Index live() const { return places() - empty_places_; }
  Id id_at(Index place) const { return codes_.full[place].id; }

  // Makes room in `codes` for so many that are to be compared with this ball's.
  void prepare(Codes& codes, Index count, bool with_sketches = true) const;

  struct Cluster {
    Id id;
    Id group;
    const double* center;
  };

  // Threads may write different places at once, each with its own encoder.
  void write(const Cluster& cluster, Encoder& encoder, Codes& codes, Index place) const;
  void write(const Cluster& cluster, Encoder& encoder, Index place) { write(cluster, encoder, codes_, place); }
  void admit(Index place);
  void set_edition(std::uint32_t edition) { edition_ = edition; }

  void remove(Index place);
  void regroup(std::span<const Id> groups);

  // Closes the empty places, if scanning them for so many more queries would bring their cost up to that of closing
  // them. Says whether it did.
  bool compact_for(Index queries, Team& team);

  // False only if no member outside the cluster's group has a bound of at most `limit`.
  bool can_reach(const Cluster& cluster, double limit) const;

 private:
  CodedBall(const Centroids& centroids, const CenterSample& sample, std::span<Id> members, Team& team);

  const Centroids* centroids_;
  std::vector<double> middle_;
  PrincipalAxes axes_;
  Codes codes_;
  std::uint32_t edition_ = 0;
  Index empty_places_ = 0;
  Index wasted_ = 0;  // pairs of a query and an empty place
  double radius_ = 0;
  double rounding_ = 0;  // the greatest of a member
  double greatest_term_ = -infinity;
  Id group_ = no_id;  // if all the members are in one
};

}  // namespace fasthclust
