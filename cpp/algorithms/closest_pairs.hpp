#pragma once

#include <cstdint>

#include "ties/peer_space.hpp"

namespace fasthclust {

enum class OnTie : std::uint8_t { choose, follow_r, give_up };

// The greedy algorithm on an index, from clusters whose copies have merged. It appends to `merges`, and says whether
// it got as far as `cut`. Of equally close pairs it takes the one with the lowest slots, and the lower slot holds
// the result.
//
// A cluster answers only for those that existed when it last looked around, as a younger one answers for itself. So a
// stale distance is a lower bound on all that it answers for, and a hub that keeps growing sends nobody else searching.
bool merge_closest_pairs(PeerSpace& space, OnTie on_tie, const Cut& cut, Merges& merges);

}  // namespace fasthclust
