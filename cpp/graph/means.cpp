#include "graph/means.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "distance/pairwise.hpp"
#include "distance/sparse_metrics.hpp"
#include "formulas/lance_williams.hpp"
#include "graph/edge_costs.hpp"
#include "support/buffer.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

class DenseMeans final : public Means {
 public:
  DenseMeans(const Embedding& points, Index size) : points_(points), features_(points.features) {
    require_memory(sizeof(double) * static_cast<double>(size * features_));
    means_ = Buffer<double>(size * features_);
    for (Index i = 0; i < size; ++i) points.write_point(i, &means_[i * features_]);
    // Means of values with a large offset would lose digits. Subtracting a number this near to all of them loses none.
    std::vector<double> origin(means_.data(), means_.data() + features_);
    for (Index i = 0; i < size; ++i) {
      for (Index k = 0; k < features_; ++k) {
        if (2 * std::abs(means_[i * features_ + k] - origin[k]) > std::abs(origin[k])) origin[k] = 0;
      }
    }
    for (Index i = 0; i < size; ++i) {
      for (Index k = 0; k < features_; ++k) means_[i * features_ + k] -= origin[k];
    }
  }

  double squared_distance(Id a, Id b) const override {
    const double* x = &means_[a * features_];
    const double* y = &means_[b * features_];
    constexpr Index lanes = 8;  // independent sums, which the compiler can vectorise
    double rest = 0;
    const Index whole = features_ / lanes * lanes;
    for (Index k = whole; k < features_; ++k) rest += (x[k] - y[k]) * (x[k] - y[k]);
    if (whole == 0) return rest;
    double sums[lanes] = {};
    for (Index k = 0; k < whole; k += lanes) {
      for (Index l = 0; l < lanes; ++l) sums[l] += (x[k + l] - y[k + l]) * (x[k + l] - y[k + l]);
    }
    return (((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))) + rest;
  }

  void merge(Id kept, Id gone, double share) override {
    double* x = &means_[kept * features_];
    const double* y = &means_[gone * features_];
    for (Index k = 0; k < features_; ++k) x[k] += share * (y[k] - x[k]);
  }

  std::span<double> coordinates(Id slot) override { return std::span(&means_[slot * features_], features_); }
  double height(double cost) const override { return points_.from_square(cost); }

 private:
  Embedding points_;
  Index features_;
  Buffer<double> means_;
};

class MeansOfSparseRows final : public Means {
 public:
  explicit MeansOfSparseRows(const SparseEmbedding& points) : form_(points.form), means_(points.rows) {}

  double squared_distance(Id a, Id b) const override { return fasthclust::squared_distance(means_[a], means_[b]); }
  void merge(Id kept, Id gone, double share) override { means_.merge(kept, gone, share); }
  double height(double cost) const override { return form_ == Embedding::Form::root ? std::sqrt(cost) : cost; }

 private:
  Embedding::Form form_;
  SparseMeans means_;
};

// Knows only the squared distances between the means, which the centroid rule keeps up.
class ImpliedMeans final : public Means {
 public:
  ImpliedMeans(const Dissimilarities& source, bool squares, Team& team) : size_(source.size()), squares_(squares) {
    require_memory(sizeof(double) * static_cast<double>(pair_count(size_)));
    values_ = Buffer<double>(pair_count(size_));
    pairwise(source, values_.data(), team, 0);
    double greatest = 0;
    for (Id i = 0; i < size_; ++i) {
      team.checkpoint();
      for (Id j = i + 1; j < size_; ++j) {
        double& value = values_[place(i, j)];
        value = usable_cost({i, j, value});
        if (value < 0) throw BadPair(i, j, value);
        greatest = std::max(greatest, value);
      }
      live_.push_back(i);
    }
    // The top of the range in which squares can be multiplied by sizes leaves the most room for small values.
    exponent_ = greatest > 0 ? std::min(470 - std::ilogb(greatest), 1000) : 0;
    const double scale = std::ldexp(1.0, exponent_);
    team.for_ranges(values_.size(), 1 << 16, [&](Index begin, Index end, int) {
      for (Index k = begin; k < end; ++k) values_[k] = (values_[k] * scale) * (squares ? values_[k] * scale : 1);
    });
  }

  double squared_distance(Id a, Id b) const override { return values_[place(a, b)]; }

  void merge(Id kept, Id gone, double share) override {
    const Join join{1 - share, share, squared_distance(kept, gone)};
    std::erase(live_, gone);
    for (const Id other : live_) {
      if (other == kept) continue;
      double& value = values_[place(kept, other)];
      value = updated<Update::linear_centroid>(value, squared_distance(gone, other), 0.0, join);
    }
  }

  bool is_euclidean() const override { return false; }

  // Under constraints, dissimilarities that no points have can give a negative cost.
  double height(double cost) const override {
    return std::ldexp(squares_ ? std::sqrt(std::max(cost, 0.0)) : cost, -exponent_);
  }

 private:
  Index place(Id a, Id b) const { return condensed_row(size_, std::min(a, b)) + std::max(a, b); }

  Index size_;
  bool squares_;
  int exponent_ = 0;
  Buffer<double> values_;
  std::vector<Id> live_;
};

}  // namespace

std::unique_ptr<Means> means_of(const Dissimilarities& source, bool squares, Team& team) {
  const auto points = source.embedding();
  if (points && squares == (points->form == Embedding::Form::root)) {
    return std::make_unique<DenseMeans>(*points, source.size());
  }
  const auto rows = sparse_embedding(source);
  if (rows && rows->form == (squares ? Embedding::Form::root : Embedding::Form::square)) {
    return std::make_unique<MeansOfSparseRows>(*rows);
  }
  return std::make_unique<ImpliedMeans>(source, squares, team);
}

}  // namespace fasthclust
