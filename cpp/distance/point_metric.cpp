#include "distance/point_metric.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "simd/dispatch.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

static_assert(Columns::alignment % panel_width == 0);

// The most rows that are written out for one block, and the size at which they no longer stay in the cache.
constexpr Index most_rows_at_hand = 256;
constexpr Index most_values_at_hand = Index{1} << 16;

// Aligned memory that lasts until this thread's next call.
double* scratch(Index size) {
  thread_local Buffer<double> memory;
  if (memory.size() < size) memory = Buffer<double>(size);
  return memory.data();
}

double nanoseconds_per_feature(Formula formula, Index features) {
  switch (formula) {
    case Formula::unit_dot:
    case Formula::rank_dot:
      return 0.02;
    case Formula::seuclidean:
    case Formula::canberra:
    case Formula::canberra_r:
      return 0.2;
    case Formula::mahalanobis:
      return 0.2 + 0.02 * static_cast<double>(features);
    case Formula::minkowski:
    case Formula::minkowski_whole:
    case Formula::minkowski_libm:
    case Formula::haversine:
    case Formula::jensenshannon:
      return 2;
    case Formula::jensenshannon_libm:
      return 4;
    default:
      return 0.04;
  }
}

Buffer<double> pack(const PointMetric::Parts& parts, std::span<const Id> ids) {
  constexpr Index depth = 64;
  const PointSet& points = parts.points;
  const Index count = std::ssize(ids);
  const Index entries = round_up(count, panel_width) * points.stride;
  require_memory(8.0 * static_cast<double>(entries));
  Buffer<double> panels(entries);
  double* out = panels.data();
  double written[panel_width][depth];
  for (Index left = 0; left < count; left += panel_width) {
    for (Index from = 0; from < points.stride; from += depth) {
      const Index to = std::min(from + depth, points.stride);
      const double* rows[panel_width];
      for (Index c = 0; c < panel_width; ++c) {
        const Id id = ids[std::min(left + c, count - 1)];  // The last panel is padded with copies of its last column.
        if (points.values == nullptr) write_coordinates(parts.rows, id, from, to, written[c]);
        rows[c] = points.values == nullptr ? written[c] : points.values + id * points.stride + from;
      }
      for (Index k = 0; k < to - from; ++k) {
        for (const double* row : rows) std::memcpy(out++, row + k, sizeof(double));
      }
    }
  }
  return panels;
}

class FunctionColumns final : public Columns {
 public:
  FunctionColumns(const PairFunction& function, std::span<const Id> ids)
      : function_(function), ids_(ids.begin(), ids.end()) {}

  void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const override {
    for (Index r = 0; r < std::ssize(rows); ++r) {
      for (Index c = begin; c < end; ++c) out[r * stride + c - begin] = function_(rows[r], ids_[c]);
    }
  }

 private:
  const PairFunction& function_;
  std::vector<Id> ids_;
};

}  // namespace

template <class Write>
PointSet PointMetric::at_hand(Index count, Index stride, const Write& write) const {
  PointSet points = parts_.points;
  if (parts_.formula == Formula::mahalanobis) points.scratch = scratch(scratch_per_feature * points.features);
  if (points.values != nullptr) return points;
  double* values = scratch(count * stride);
  write(values);
  points.values = values;
  points.stride = stride;
  return points;
}

class PointMetric::Panels final : public Columns {
 public:
  Panels(const PointMetric& metric, std::span<const Id> ids) : metric_(metric), panels_(pack(metric.parts_, ids)) {
    if (metric.parts_.careful) ids_.assign(ids.begin(), ids.end());
  }

  void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const override {
    const Parts& parts = metric_.parts_;
    const Index features = parts.points.features;
    const bool in_place = parts.points.values != nullptr;
    const Index band = in_place ? std::ssize(rows)
                                : std::clamp(most_values_at_hand / features / 32 * 32, Index{32}, most_rows_at_hand);
    for (Index top = 0; top < std::ssize(rows); top += band) {
      const Index count = std::min(band, std::ssize(rows) - top);
      Id slots[most_rows_at_hand];
      const PointSet points = metric_.at_hand(count, features, [&](double* values) {
        std::iota(slots, slots + count, 0);
        for (Index r = 0; r < count; ++r)
          write_coordinates(parts.rows, rows[top + r], 0, features, values + r * features);
      });
      metric_.kernel_.block(points, in_place ? rows.data() : slots, count, panels_.data() + begin * points.stride,
                            end - begin, out + top * stride, stride);
    }
    if (!parts.careful) return;
    for (Index r = 0; r < std::ssize(rows); ++r) {
      for (Index c = begin; c < end; ++c) {
        double& distance = out[r * stride + c - begin];
        if (std::isnan(distance)) distance = parts.careful(rows[r], ids_[c]);
      }
    }
  }

 private:
  const PointMetric& metric_;
  Buffer<double> panels_;
  std::vector<Id> ids_;
};

PointMetric::PointMetric(Parts parts)
    : parts_(std::move(parts)),
      kernel_(kernels<DistanceKernels>().choose(parts_.formula, parts_.points.weights != nullptr)) {}

double PointMetric::pair(Id i, Id j) const {
  const Index features = parts_.points.features;
  const PointSet points = at_hand(2, features, [&](double* values) {
    write_coordinates(parts_.rows, i, 0, features, values);
    write_coordinates(parts_.rows, j, 0, features, values + features);
  });
  const double distance = parts_.points.values != nullptr ? kernel_.pair(points, i, j) : kernel_.pair(points, 0, 1);
  return std::isnan(distance) && parts_.careful ? parts_.careful(i, j) : distance;
}

std::unique_ptr<Columns> PointMetric::columns(std::span<const Id> ids) const {
  return std::make_unique<Panels>(*this, ids);
}

double PointMetric::cost() const {
  const double per_feature =
      nanoseconds_per_feature(parts_.formula, parts_.points.features) + (parts_.points.weights != nullptr ? 0.08 : 0);
  return 0.3 + parts_.careful_cost + per_feature * static_cast<double>(parts_.points.features);
}

std::optional<Embedding> PointMetric::embedding() const {
  if (!parts_.form) return std::nullopt;
  const Index features = parts_.points.features;
  const PointRows rows =
      parts_.rows.values != nullptr ? parts_.rows : PointRows{parts_.points.values, Element::float64, features};
  return Embedding{rows, features, *parts_.form};
}

bool PointMetric::suits_patches() const {
  return kernel_.step != nullptr && !parts_.careful && parts_.points.features >= 500;
}

void PointMetric::measure(const Patch& patch, const Team& team) const {
  // Points that are written out are renumbered from 0, without those between the patch's rows and its columns.
  const bool in_place = parts_.points.values != nullptr;
  const Index first = in_place ? 0 : std::min(patch.top, patch.left);
  const Index gap = in_place ? 0 : std::max(patch.left - patch.bottom, Index{0});
  const Patch local{patch.top - first,         patch.bottom - first, patch.left - first - gap,
                    patch.right - first - gap, patch.sums,           patch.out};
  constexpr Index stride = Patch::depth + 8;  // which keeps the rows in different cache sets
  for (Index from = 0; from < parts_.points.features; from += Patch::depth) {
    team.checkpoint();
    const Index to = std::min(from + Patch::depth, parts_.points.features);
    PointSet points = at_hand(local.right, stride, [&](double* values) {
      for (Index r = 0; r < local.right; ++r) {
        write_coordinates(parts_.rows, first + r + (r < local.bottom ? 0 : gap), from, to, values + r * stride);
      }
    });
    points.first_feature = in_place ? 0 : from;
    kernel_.step(points, local, from);
  }
}

std::unique_ptr<Columns> FunctionMetric::columns(std::span<const Id> ids) const {
  return std::make_unique<FunctionColumns>(function_, ids);
}

}  // namespace fasthclust
