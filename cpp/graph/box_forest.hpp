#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "distance/dissimilarities.hpp"
#include "graph/edges.hpp"

namespace fasthclust {

// For pairs with `a` in the earlier of two components. Of equally close ones, this prefers scikit-learn's.
inline bool is_closer(const Edge& x, const Edge& y) {
  return std::tie(x.height, x.b, x.a) < std::tie(y.height, y.b, y.a);
}

// A k-d tree for each component, in which two are searched at once (Gray and Moore 2001).
class BoxForest {
 public:
  static constexpr Index most_features = 8;

  static bool suits(const Dissimilarities& source) {
    const auto points = source.embedding();
    return points && points->features <= most_features;
  }

  BoxForest(const Components& components, const Embedding& points, Team& team);

  // Of two components, in either order. The height is a square. Threads may ask at once.
  Edge closest_pair(Id x, Id y) const;

 private:
  struct Box {
    std::array<double, most_features> low{};
    std::array<double, most_features> high{};
    Index begin = 0;
    Index end = 0;
    Index children = 0;  // the first of two, or 0
    Id lowest = 0;       // of its observations
  };

  void build(Index place, Index begin, Index end);
  void search(Index earlier, Index later, Edge& best) const;
  Edge bound(const Box& earlier, const Box& later) const;
  void compare_points(const Box& earlier, const Box& later, Edge& best) const;

  const Team& team_;
  Index features_;
  std::vector<Id> ids_;
  std::vector<double> points_;  // by observation while the trees are built, and then in the order of `ids_`
  std::vector<Box> boxes_;      // box c is all of component c
};

}  // namespace fasthclust
