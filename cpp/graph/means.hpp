#pragma once

#include <memory>
#include <span>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

// The means of clusters, as Ward linkage needs them. A cluster has the slot of one of its observations.
class Means {
 public:
  virtual ~Means() = default;

  virtual double squared_distance(Id a, Id b) const = 0;

  // Moves the mean in `kept` this share of the way to that in `gone`.
  virtual void merge(Id kept, Id gone, double share) = 0;

  // The coordinates of a mean, with those of the next slot right after them. Empty unless the points are dense.
  virtual std::span<double> coordinates(Id /*slot*/) { return {}; }

  // Whether the roots of the squared distances obey the triangle inequality.
  virtual bool is_euclidean() const { return true; }

  // Ward's height, in the units of the source, for a cost in the units of the squared distances.
  virtual double height(double cost) const = 0;
};

// `squares` says that the dissimilarities are distances between the means, and not their squares as for R's ward.D.
// Points need linear memory, and other dissimilarities a matrix.
std::unique_ptr<Means> means_of(const Dissimilarities& source, bool squares, Team& team);

}  // namespace fasthclust
