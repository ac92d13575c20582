// What the strategies that keep rows of dissimilarities have in common: they do exactly as the peer does.
#pragma once

#include <optional>

#include "distance/stored_matrix.hpp"
#include "matrix/rows.hpp"
#include "strategies/strategy.hpp"

namespace fasthclust {

// Runs the peer's algorithm on rows that follow the job's `peer_rule`.
Merges merge_as_peer(Rows& rows, const Job& job, Team& team);

// The job's view, on a condensed matrix that is computed first if `store` says so. Both give the same bits.
class RowSource {
 public:
  RowSource(const Job& job, bool store, Team& team);

  const CheckedView& view() const { return view_; }

 private:
  Buffer<double> values_;
  StoredMatrix matrix_;
  CheckedView view_;
};

}  // namespace fasthclust
