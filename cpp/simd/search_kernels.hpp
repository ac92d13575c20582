// The inner loops of the searches for near clusters.
#pragma once

#include "support/types.hpp"

namespace fasthclust {

// Cluster j can matter to a search only if the squared distance between their centres is at most
// base + slope * term(j). The slope is never negative, so a group of clusters is judged by its greatest term.
struct Reach {
  double base = infinity;
  double slope = 0;
};

// One search, from the centre of cluster `id`, for clusters outside `group`.
struct Probe {
  // Gets each cluster in reach, and may cut `reach`.
  using Offer = void (*)(Probe& probe, Id other);

  Offer offer = nullptr;
  Id id = no_id;
  Id group = no_id;
  Reach reach;
};

// A k-d tree of nodes with 16 children each. A node is a run of rows of 16 doubles, one column per child: terms,
// groups, and then a leaf's coordinates or the lower and upper edges of boxes. An absent child has a NaN term.
struct KdView {
  static constexpr Index fan_out = 16;
  static constexpr int most_levels = 8;
  static constexpr Index most_features = 15;

  double* levels[most_levels];  // leaves first
  int level_count;
  Index features;
  const Id* ids;  // by place in the leaves
};

// Points in blocks of 8, feature by feature, with a last row of weights. Spare places repeat a point, at weight 0.
struct PointBlocks {
  static constexpr Index width = 8;

  const double* values;
  Index count;
};

struct SearchKernels {
  // Starts at the leaf that holds `place`, and works outwards. Each coordinate of a centre may be off by the share
  // `blur` of it. Without blur, no bound exceeds the squared distance that adding the features in order gives.
  void (*search_tree)(const KdView& tree, const double* center, double blur, Index place, Probe& probe);

  double (*squared_distance)(const double* a, const double* b, Index features);

  // The sum of weight * weight * distance over all pairs.
  double (*mean_distance)(PointBlocks a, PointBlocks b, Index features);

  // The greatest squared distance of a pair, or any one above `limit`.
  double (*greatest_square)(PointBlocks a, PointBlocks b, Index features, double limit);

  // Writes the squared distances from `point`, in whole blocks, and returns the place of the greatest.
  Index (*squares_from)(const double* point, PointBlocks points, Index features, double* out);
};

}  // namespace fasthclust
