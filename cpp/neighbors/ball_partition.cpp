#include "neighbors/ball_partition.hpp"

#include <algorithm>
#include <cmath>

#include "simd/byte_kernels.hpp"
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The centres of some evenly spaced clusters.
class Sample {
 public:
  Sample(const Centroids& centroids, std::span<const Id> ids, Index most)
      : features_(centroids.features()), count_(std::min<Index>(most, std::ssize(ids))), centers_(count_ * features_) {
    for (Index s = 0; s < count_; ++s)
      centroids.write_center(ids[s * std::ssize(ids) / count_], &centers_[s * features_]);
  }

  Index count() const { return count_; }
  const double* operator[](Index s) const { return &centers_[s * features_]; }

  std::vector<double> squares_from(const double* point) const {
    std::vector<double> squares(count_);
    const auto squared_distance = kernels<ByteKernels>().squared_distance;
    for (Index s = 0; s < count_; ++s) squares[s] = squared_distance((*this)[s], point, features_);
    return squares;
  }

  // The mean of those around a typical centre, so that outliers do not drag it away.
  std::vector<double> middle() const {
    const double* typical = nullptr;
    double least = infinity;
    for (Index fifth = 0; fifth < 5; ++fifth) {
      const double* center = (*this)[count_ * fifth / 5];
      const double spread = median_of(squares_from(center));
      typical = spread <= least ? center : typical;
      least = std::min(least, spread);
    }
    const std::vector<double> squares = squares_from(typical);
    std::vector<double> mean(features_);
    double near_count = 0;
    for (Index s = 0; s < count_; ++s) {
      if (squares[s] > 16 * least) continue;
      for (Index k = 0; k < features_; ++k) mean[k] += (*this)[s][k] - typical[k];
      ++near_count;
    }
    for (Index k = 0; k < features_; ++k) mean[k] = typical[k] + mean[k] / near_count;
    return mean;
  }

 private:
  Index features_;
  Index count_;
  Buffer<double> centers_;
};

}  // namespace

std::vector<Ball> partition_into_balls(const Centroids& centroids, std::span<Id> ids, Team&) {
  const Sample sample(centroids, ids, 1024);
  Ball ball{ids, sample.middle(), 0};
  ball.typical_radius = std::sqrt(median_of(sample.squares_from(ball.middle.data())));
  return {ball};
}

}  // namespace fasthclust
