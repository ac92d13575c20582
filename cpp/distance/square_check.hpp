// Whether a square matrix can be read as dissimilarities.
#pragma once

#include "distance/stored_matrix.hpp"
#include "support/team.hpp"

namespace fasthclust {

struct SquareCheck {
  double asymmetry = 0;  // the largest gap between two mirrored entries; infinite if only one of them is finite
  Index row = 0;         // where that gap is, with row < column
  Index column = 0;
};

SquareCheck check_square(const StoredMatrix::Values& values, Index size, Team& team);

}  // namespace fasthclust
