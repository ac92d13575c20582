// Clusters of Euclidean points, each summed up by its centre m, its size n and its mean squared distance v to m.
// With D the squared distance between two centres, the dissimilarity is
//
//   linear_ward                              2 D / (1/n + 1/n')
//   average, weighted (of squared distances) D + v + v'
//   single, linear_centroid, linear_median   D
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "distance/dissimilarities.hpp"
#include "simd/search_kernels.hpp"
#include "spaces/clusters.hpp"
#include "support/buffer.hpp"
#include "support/team.hpp"

namespace fasthclust {

class Centroids : public Clusters {
 public:
  // With fewer, the features are added in order, which gives SciPy's bits between two observations.
  static constexpr Index features_worth_vectors = 16;

  // Cluster x starts as `copies[rows[x]]` copies of the point `rows[x]`.
  Centroids(const Embedding& points, std::span<const Id> rows, std::span<const Id> copies, Update rule, Team& team);

  // The rule that the values of `distance` obey.
  virtual Update rule() const { return rule_; }
  Index count() const final { return summaries_.size(); }
  double size(Id x) const final { return summaries_[x].size; }
  double distance(Id a, Id b, double limit) const override;

  // Threads may merge disjoint pairs at once.
  virtual void merge(Id gone, Id kept);

  // Holds every cluster whose dissimilarity to x is at most `limit`, or within rounding of it.
  virtual Reach reach(Id x, double limit) const;

  // A bound on `distance`, from one on the squared distance between the rounded centres.
  double lower_bound(Id a, Id b, double square) const;

  // The fewest searches of a k-d tree that take longer than handing them to another thread.
  virtual Index searches_worth_sharing() const { return ceil_div(256, features_ * features_); }

  Index features() const { return features_; }
  const double* center(Id x) const { return centers_.data() + x * features_; }

  // See Reach. It is 1/n, -v or 0.
  double term(Id x) const { return summaries_[x].term; }
  bool terms_are_squares() const { return rule_ == Update::average || rule_ == Update::weighted; }

  // Writes the centre of x, rounded to doubles. The true one is at most `rounding_of_center(x)` away.
  void write_center(Id x, double* out) const { std::copy_n(center(x), features_, out); }
  double rounding_of_center(Id x) const { return 0x1p-51 * std::sqrt(summaries_[x].norm); }

 protected:
  const SearchKernels& kernels_;

 private:
  struct Summary {
    double size;
    double term;
    double norm;  // of the centre, squared; 0 if no centre is ever rounded
  };

  double squared_distance(Id a, Id b) const;
  double blur(Id x, double square) const;

  Update rule_;
  Index features_;
  Buffer<Summary> summaries_;
  // A centre is the unrounded sum of these two, so close clusters far from the origin keep all their digits.
  Buffer<double> centers_;
  Buffer<double> residuals_;
};

}  // namespace fasthclust
