#pragma once

#include <vector>

#include "distance/stored_matrix.hpp"
#include "spaces/members.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// The dissimilarities between the live clusters, from one streaming pass over all the pairs of observations.
struct SummaryMatrix {
  std::vector<Id> clusters;  // the cluster of each row
  Buffer<double> values;
  StoredMatrix::Layout layout;

  StoredMatrix matrix() const { return {values.data(), std::ssize(clusters), layout}; }
};

// A stored matrix is summarised for single linkage only.
SummaryMatrix summarize(const Reader& reader, const Members& members, Team& team);

}  // namespace fasthclust
