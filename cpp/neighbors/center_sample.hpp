#pragma once

#include <span>
#include <vector>

#include "points/centroids.hpp"

namespace fasthclust {

// The centres of some evenly spaced clusters, from which the search learns the shape of the data.
class CenterSample {
 public:
  CenterSample(const Centroids& centroids, std::span<const Id> ids);

  Index count() const { return count_; }
  Index features() const { return features_; }
  const double* operator[](Index s) const { return &centers_[s * features_]; }
  std::vector<double> squares_from(const double* point) const;

  // The mean of those around a typical centre, so that outliers do not drag it away.
  const std::vector<double>& middle() const { return middle_; }
  double typical_radius() const;

 private:
  Index features_;
  Index count_;
  Buffer<double> centers_;
  std::vector<double> middle_;
};

}  // namespace fasthclust
