// Clusters of Euclidean points, each summed up by its centre m, its size n and its mean squared distance v to m.
// With D the squared distance between two centres, the dissimilarity is
//
//   linear_ward                              2 D / (1/n + 1/n')
//   average, weighted (of squared distances) D + v + v'
//   single, linear_centroid, linear_median   D
#pragma once

#include <atomic>
#include <span>

#include "distance/dissimilarities.hpp"
#include "formulas/lance_williams.hpp"
#include "simd/search_kernels.hpp"
#include "support/buffer.hpp"
#include "support/team.hpp"

namespace fasthclust {

class Centroids {
 public:
  // Cluster x starts as `copies[rows[x]]` copies of the point `rows[x]`, or as one if `copies` is empty.
  // It refers to `rows`, and to what `points` refers to.
  Centroids(const Embedding& points, std::span<const Id> rows, std::span<const Id> copies, Update rule, Team& team);
  virtual ~Centroids() = default;

  // The rule that the values of `distance` obey.
  virtual Update rule() const { return rule_; }
  Index count() const { return summaries_.size(); }
  Index features() const { return features_; }
  double size(Id x) const { return summaries_[x].size; }

  // Symmetric, bit for bit. Unless it is the closed form above, a result beyond `limit` may be only a lower bound.
  virtual double distance(Id a, Id b, double limit) const;
  virtual bool is_closed_form() const { return true; }

  // Asks the memory for what `distance` will first read of x.
  void prefetch(Id x) const;

  // A lower bound on `distance`, from one on the closed form.
  virtual double bound_from(double closed_form) const { return closed_form; }

  // Holds every cluster whose dissimilarity to x is at most `limit`, or within rounding of it.
  virtual Reach reach(Id x, double limit) const;

  // Threads may merge disjoint pairs at once.
  virtual void merge(Id gone, Id kept);

  // For a cluster that is all copies of one point.
  void resize(Id x, double size);

  // See Reach. It is 1/n, -v or 0.
  double term(Id x) const { return summaries_[x].term; }
  bool terms_are_squares() const { return rule_ == Update::average || rule_ == Update::weighted; }

  // Writes the centre of x, rounded to doubles. The true one is at most `rounding_of_center(x)` away.
  void write_center(Id x, double* out) const;
  double rounding_of_center(Id x) const { return std::sqrt(summaries_[x].squared_residual); }

  // With few features, all the centres lie in one array, and the features are added in order, as the peers do.
  // With many, a point is read from the table until it merges.
  bool has_few_features() const { return features_ <= KdView::most_features; }
  const double* center(Id x) const { return centers_.data() + place(x) * features_; }

 protected:
  // Writes the point that cluster x started as.
  void write_point(Id x, double* out) const { points_.write_point(rows_[x], out); }

  const SearchKernels& kernels_;

 private:
  struct Summary {
    double size;
    double term;
    double squared_residual;
  };
  // A centre is the unrounded sum of these two, so close clusters far from the origin keep all their digits.
  struct Center {
    const double* rounded;
    const double* residual;
  };

  Index place(Id x) const { return has_few_features() ? x : places_[x]; }
  Center center_of(Id x, int side) const;
  double squared_distance(Id a, Id b) const;

  Embedding points_;
  std::span<const Id> rows_;
  Update rule_;
  Index features_;
  Buffer<Summary> summaries_;
  Buffer<Id> places_;  // in the next two, or no_id; for many features
  Buffer<double> centers_;
  Buffer<double> residuals_;
  Buffer<double> zeros_;
  std::atomic<Id> places_taken_ = 0;
};

}  // namespace fasthclust
