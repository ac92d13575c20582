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
  // Gets each cluster in reach with a lower bound on the squared distance between the centres, and may cut `reach`.
  using Offer = void (*)(Probe& probe, Id other, double square);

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

  double* levels[most_levels];  // leaves first
  int level_count;
  Index features;
  const Id* ids;  // by place in the leaves
};

// Float32 points in strips of 16, feature by feature, with one entry each in the other arrays.
struct CellView {
  static constexpr Index strip = 16;

  const float* points;
  const float* norms;  // NaN for an absent point
  const float* terms;
  const Id* groups;
  Index count;  // a multiple of `strip`
  Index features;
};

// Column j is a hit for a query when norms[j] + query . points[j] - slope * terms[j] <= threshold.
struct CellQuery {
  const float* point;
  float threshold;
  float slope;
  Id group;
};

// Points in blocks of 8, feature by feature, with a last row of weights. Spare places repeat a point, at weight 0.
struct PointBlocks {
  static constexpr Index width = 8;

  const double* values;
  Index count;
};

struct SearchKernels {
  // Gets norms[column] + query . points[column], and may lower the query's threshold and slope.
  using Hit = void (*)(void* state, Index query, Index column, float value);

  // Starts at the leaf that holds `place`, and works outwards.
  void (*search_tree)(const KdView& tree, const double* center, Index place, Probe& probe);

  void (*filter_cell)(const CellView& cell, const CellQuery* queries, Index count, Hit hit, void* state);

  double (*squared_distance)(const double* a, const double* b, Index features);

  // Writes (a - b) * scale.
  void (*recenter)(const double* a, const double* b, Index features, double scale, float* out);

  // The sum of weight * weight * distance over all pairs.
  double (*mean_distance)(PointBlocks a, PointBlocks b, Index features);

  // The greatest squared distance of a pair, or any one above `limit`.
  double (*greatest_square)(PointBlocks a, PointBlocks b, Index features, double limit);

  // Writes the squared distances from `point`, in whole blocks, and returns the place of the greatest.
  Index (*squares_from)(const double* point, PointBlocks points, Index features, double* out);
};

}  // namespace fasthclust
