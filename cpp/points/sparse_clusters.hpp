#pragma once

#include <vector>

#include "distance/inverted_index.hpp"
#include "distance/sparse_metrics.hpp"
#include "formulas/lance_williams.hpp"
#include "support/neighbor.hpp"
#include "support/team.hpp"

namespace fasthclust {

// Clusters of sparse rows in linear memory, for the nearest-neighbour chain. Average and weighted linkage on unit rows
// are 1 - the product of the means, and Ward linkage follows from that product too.
//
// An inverted index gives the products of one mean with all the clusters that there were when it was built. A product
// is linear in the mean, so those of the clusters that have merged since follow by repeating their merges on them.
class SparseClusters {
 public:
  using Distance = double;  // Ward's is squared

  SparseClusters(const SparseEmbedding& points, Update rule, Team& team);

  static bool before(double a, double b) { return a < b; }
  static bool has_given_up() { return false; }

  Index size() const { return std::ssize(sizes_); }
  bool is_live(Id x) const { return sizes_[x] > 0; }
  Neighbor nearest(Id x);
  void merge(Id gone, Id kept, double height);

 private:
  struct Merged {
    Id kept;  // positions
    Id gone;
    double share;
  };

  void build_index();
  Neighbor search_tile(Id x, Index tile);
  double cost(Id x, Id y, double product) const;

  Update rule_;
  Team& team_;
  Index features_;
  SparseMeans means_;
  Index merges_ = 0;
  // By slot.
  std::vector<double> sizes_;
  std::vector<double> tails_;  // the mean's offset, or for Ward its squared length
  std::vector<Id> positions_;
  // By position in the index.
  std::vector<Id> slots_;
  std::vector<double> penalties_;  // infinity for a cluster that has merged since, and otherwise 0
  std::vector<double> indexed_sizes_;
  std::vector<double> indexed_tails_;
  std::vector<double> products_;

  std::vector<InvertedIndex> tiles_;
  std::vector<Neighbor> nearest_in_tiles_;
  std::vector<Merged> since_;
};

}  // namespace fasthclust
