#include "spaces/point_space.hpp"

#include "neighbors/kd_order.hpp"
#include "neighbors/kd_tree.hpp"
#include "spaces/cells.hpp"
#include "support/resources.hpp"

namespace fasthclust {

PointSpace::PointSpace(const Embedding& points, Index n, Kind kind, Update rule, OnTie on_tie, Team& team) {
  const bool cells = kind == Kind::centroids_in_cells;
  const double bytes_per_feature = kind == Kind::point_sets_in_tree ? 64 : rule == Update::single ? 18 : 26;
  require_memory(static_cast<double>(n) *
                 (bytes_per_feature * points.features + 160 + (cells ? sizeof(Shortlist) : 0)));
  distinct_ = collapse_duplicates(points, n, on_tie, team);
  if (!cells) sort_into_kd_order(points.points, points.features, distinct_.rows, team);
  if (kind == Kind::point_sets_in_tree) {
    centroids_ = std::make_unique<PointSets>(points, distinct_.rows, distinct_.copies, rule, team);
  } else {
    centroids_ = std::make_unique<Centroids>(points, distinct_.rows, distinct_.copies, rule, team);
  }
  if (cells) {
    finder_ = std::make_unique<Cells>(*centroids_, team);
  } else {
    finder_ = std::make_unique<KdTree>(*centroids_, team);
  }
  const Index list_length = !cells || !is_reducible(rule) ? 0 : rule == Update::single ? 5 : 8;
  neighborhood_ = std::make_unique<Neighborhood>(*centroids_, *finder_, list_length, on_tie, team);
}

}  // namespace fasthclust
