#pragma once

#include <vector>

#include "matrix/members.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// The dissimilarities between the clusters that are live.
struct StoredSummary {
  std::vector<Id> clusters;  // the name of each
  std::vector<double> sizes;
  Buffer<double> square;
};

// Streams a stored matrix once, row by row. Throws Tie if a result may be further off than rounding.
StoredSummary summarize_stored(const CheckedView& view, const Members& members, Team& team);

}  // namespace fasthclust
