// R merges the lowest slot that has a closest pair with the neighbour that it has cached for it. That is the lowest of
// its equally near neighbours at the time of its last scan, which may not be the lowest now.
#pragma once

#include "ties/peer_space.hpp"

namespace fasthclust {

// The neighbour that R has cached for x, if `lowest` leads from x to the lowest slot at the least distance.
PeerSpace::Link cached_by_r(PeerSpace& space, Id x, const PeerSpace::Link& lowest);

}  // namespace fasthclust
