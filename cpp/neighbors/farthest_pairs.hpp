// The greatest distance across each two clusters. Products of bytes bound every pair from above, so only the one or
// two that could be the greatest are computed in float64.
#pragma once

#include <optional>

#include "distance/dissimilarities.hpp"
#include "matrix/members.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// The condensed matrix of complete linkage, to rounding. Nothing if the source has no points, or if computing all
// their pairs is quicker, which a trial on some of them decides.
std::optional<Buffer<double>> farthest_pairs(const Dissimilarities& source, const Members& members, Team& team);

}  // namespace fasthclust
