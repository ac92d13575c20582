#pragma once

#include <cstdint>
#include <memory>

#include "neighbors/neighborhood.hpp"
#include "points/duplicates.hpp"
#include "points/point_sets.hpp"

namespace fasthclust {

// The distinct points as clusters, with a finder over them.
class PointSpace {
 public:
  enum class Kind : std::uint8_t { centroids_in_tree, point_sets_in_tree, centroids_in_cells };

  PointSpace(const Embedding& points, Index n, Kind kind, Update rule, OnTie on_tie, Team& team);

  Neighborhood& neighborhood() { return *neighborhood_; }

  // The observation that each cluster starts from.
  std::span<const Id> rows() const { return distinct_.rows; }
  const Merges& duplicates() const { return distinct_.merges; }

 private:
  DistinctPoints distinct_;
  std::unique_ptr<Centroids> centroids_;
  std::unique_ptr<Finder> finder_;
  std::unique_ptr<Neighborhood> neighborhood_;
};

}  // namespace fasthclust
