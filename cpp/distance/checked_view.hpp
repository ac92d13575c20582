// Checks and prepares dissimilarities on their way into a linkage, so that the input needs no pass of its own.
#pragma once

#include <exception>
#include <functional>
#include <span>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

// A view met a value that it cannot use as it is. `rescaled` gives one that can, or says which pair is at fault.
struct OutOfRange : std::exception {};

// Negative values of rounding size, which are usual in 1 - correlation, are read as 0.
class CheckedView {
 public:
  // Takes the dissimilarities from `row` to the observations `begin`, `begin + 1`, ...
  using RunVisitor = std::function<void(Id row, Id begin, std::span<const double> values, int thread)>;

  static constexpr Index longest_run = 1024;

  // `for_squares` says that the linkage squares the values, so that true negatives are refused.
  explicit CheckedView(const Dissimilarities& source, bool for_squares = false)
      : source_(&source), original_(&source), for_squares_(for_squares) {}

  // Looks at every value, and multiplies by a power of two that brings them all into range.
  CheckedView rescaled(Team& team) const;

  CheckedView squaring(bool square) const;

  // The same view of a copy of the values.
  CheckedView on(const Dissimilarities& copy) const;

  // Checks nothing: for values that cannot be negative or out of range.
  CheckedView trusting() const;

  const Dissimilarities& source() const { return *source_; }
  Index size() const { return source_->size(); }

  // Returns the prepared values: `values` itself, or else `out`, which may be the same array.
  const double* prepare(const double* values, Index count, double* out) const;

  double pair(Id i, Id j) const;

  // The prepared pairs (row, j) of a stored matrix for row < begin <= j < end.
  const double* stored_run(Index row, Index begin, Index end, double* scratch) const;

  // Streams every pair i < j once. One thread gets all the runs of a row, from left to right.
  void for_each_run(Team& team, const RunVisitor& visit) const;

  // A height from the source's units to the view's, and back.
  double converted(double height) const;
  double restore(double height) const;

 private:
  bool is_rounding_error(double negative) const;
  const double* without_rounding_errors(const double* values, Index count, double* out) const;

  const Dissimilarities* source_;
  const Dissimilarities* original_;
  bool for_squares_;
  bool trusts_ = false;
  bool is_in_range_ = false;
  bool square_ = false;
  int exponent_ = 0;
  mutable double typical_ = -1;  // the size of the values, once a negative one has asked for it
};

}  // namespace fasthclust
