#pragma once

#include <cstdint>
#include <memory>

#include "neighbors/batch_search.hpp"
#include "neighbors/pool_neighborhood.hpp"
#include "points/duplicates.hpp"

namespace fasthclust {

enum class SpatialIndex : std::uint8_t { kd_tree, candidate_lists };

// The points of a table as clusters, with a neighbourhood over them. Clusters have ids of their own, from 0.
class PointSpace {
 public:
  enum class Copies : std::uint8_t {
    merged,     // the copies of a point start as one cluster
    one_entry,  // they have one id, which stands for a lone copy until `merge_copies`
    apart,      // each row has an id
  };
  struct Settings {
    Update rule = Update::single;  // in its linear form
    bool closed_form = true;       // whether centroids give the dissimilarities, and do not just bound them
    SpatialIndex index = SpatialIndex::kd_tree;
    Copies copies = Copies::merged;
    Index first_list_length = 0;
    Index list_length = 0;
    Engine* engine = nullptr;
    // Sets of points get costly as they grow. They give way to a contracted matrix when this few clusters are left,
    // or when this share of all pairs lies within clusters.
    Index contracted_size = 0;
    double contracted_share = infinity;
    Index most_stored = 0;  // the largest contracted matrix that is stored
  };

  PointSpace(const Dissimilarities& source, const Settings& settings, Team& team);

  Neighborhood& neighborhood() { return *neighborhood_; }
  const Centroids& centroids() const { return *centroids_; }
  const DistinctPoints& distinct() const { return distinct_; }
  Update rule() const { return settings_.rule; }
  bool keeps_copies_apart() const { return settings_.copies == Copies::apart; }
  Index live() const { return live_; }

  // The observation that each cluster starts from.
  std::span<const Id> rows() const { return distinct_.rows; }

  // From a distance of the neighbourhood to a dissimilarity of the source, or its square under a squared rule.
  double dissimilarity(double distance) const { return is_square_ ? points_.from_square(distance) : distance; }
  double distance_of(double dissimilarity) const;

  // Finds every cluster's neighbour.
  void search_all();

  // Merges disjoint pairs, after ordering each so that `a` is gone and `b` is kept.
  void merge(std::span<Merge> merges);
  void merge_copies(Id x);

  bool is_ready_to_contract() const;
  bool would_store_matrix() const { return live_ <= settings_.most_stored; }

  // Replaces the neighbourhood by the one returned.
  PoolNeighborhood& contract();

 private:
  const Dissimilarities& source_;
  Embedding points_;
  Settings settings_;
  Team& team_;
  DistinctPoints distinct_;
  std::unique_ptr<Centroids> centroids_;
  std::unique_ptr<Neighborhood> neighborhood_;
  bool is_square_;
  Index live_;
  std::vector<Id> counts_;  // of the distinct points in each cluster, for as long as it may contract
  Index inner_pairs_ = 0;
  Merges history_;
};

}  // namespace fasthclust
