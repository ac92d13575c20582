// What the strategies that index the points of a table have in common.
#pragma once

#include "strategies/strategy.hpp"
#include "ties/peer_space.hpp"

namespace fasthclust {

inline constexpr Reason ties_too_dense = "so many distances tie that settling them one by one costs more";

Reason lacks_points(const Job& job);
Reason has_too_few_points(const Job& job);
double point_space_bytes(const Job& job);

// For a job that does not lack points.
SpatialIndex index_for(const Job& job);

// Also checks that the memory is there.
PointSpace make_point_space(const Job& job, PointSpace::Copies copies, Team& team);

// A space of points with the record that settles its ties, if it `replays`.
struct PeerPoints {
  PeerPoints(const Job& job, PointSpace::Copies copies, bool replays, Team& team);

  Reason why_given_up() const {
    return space.has_outgrown_index() ? "a few clusters grew very large while most points were still alone"
                                      : ties_too_dense;
  }

  PointSpace points;
  CheckedView view;
  Replay replay;
  PeerSpace space;
};

}  // namespace fasthclust
