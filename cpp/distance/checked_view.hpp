// Checks and prepares dissimilarities on their way into a linkage, so that the input needs no pass of its own.
#pragma once

#include <exception>
#include <functional>
#include <span>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

// An unchecked view met a value that is negative, not finite, huge or tiny. The job starts again with `inspected()`.
struct OutOfRange : std::exception {};

class CheckedView {
 public:
  // Takes the dissimilarities from `row` to the observations `begin`, `begin + 1`, ...
  using RunVisitor = std::function<void(Id row, Id begin, std::span<const double> values, int thread)>;

  static constexpr Index longest_run = 1024;

  explicit CheckedView(const Dissimilarities& source) : source_(&source) {}

  // Looks at every value. The result sets negatives of rounding size to zero and rescales by a power of two.
  // `squared` says that the linkage squares its input, so that it refuses true negatives.
  CheckedView inspected(bool squared, Team& team) const;

  CheckedView squaring(bool square) const;
  CheckedView on(const Dissimilarities& source) const;

  // Checks nothing: for values that have been read before, or that cannot be unusual.
  CheckedView trusting() const;

  const Dissimilarities& source() const { return *source_; }
  Index size() const { return source_->size(); }
  bool is_plain() const { return !square_ && floor_ < 0 && exponent_ == 0; }
  bool has_negatives() const { return has_negatives_; }

  // Returns the prepared values: `values` itself, or else `out`, which may be the same array.
  const double* prepare(const double* values, Index count, double* out) const;

  double pair(Id i, Id j) const;

  // The prepared pairs (row, j) of a stored matrix for row < begin <= j < end.
  const double* stored_run(Index row, Index begin, Index end, double* scratch) const;

  // Streams every pair i < j once. One thread gets all the runs of a row, from left to right.
  void for_each_run(Team& team, const RunVisitor& visit) const;

  // The height in the caller's units.
  double restore(double height) const;

 private:
  const Dissimilarities* source_;
  bool inspected_ = false;
  bool has_negatives_ = false;
  bool square_ = false;
  double floor_ = -infinity;
  int exponent_ = 0;
};

}  // namespace fasthclust
