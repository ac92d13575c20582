#pragma once

#include <functional>
#include <span>
#include <vector>

#include "points/centroids.hpp"

namespace fasthclust {

// The centres of some evenly spaced clusters, from which the search learns the shape of the data.
class CenterSample {
 public:
  // write(i, out) writes centre i of `population`.
  CenterSample(Index features, Index population, const std::function<void(Index, double*)>& write);
  CenterSample(const Centroids& centroids, std::span<const Id> ids)
      : CenterSample(centroids.features(), std::ssize(ids),
                     [&](Index i, double* out) { centroids.write_center(ids[i], out); }) {}

  Index count() const { return count_; }
  Index features() const { return features_; }
  const double* operator[](Index s) const { return &centers_[s * features_]; }
  std::vector<double> squares_from(const double* point) const;

  // The mean of those around a typical centre, so that outliers do not drag it away.
  const std::vector<double>& middle() const { return middle_; }

  // A power of two that brings a typical distance from the middle near 1.
  double unit() const;

 private:
  Index features_;
  Index count_;
  Buffer<double> centers_;
  std::vector<double> middle_;
};

}  // namespace fasthclust
