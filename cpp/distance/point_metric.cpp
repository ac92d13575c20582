#include "distance/point_metric.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "simd/dispatch.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

static_assert(Columns::alignment % panel_width == 0);

double nanoseconds_per_feature(Formula formula) {
  switch (formula) {
    case Formula::unit_dot:
    case Formula::rank_dot:
      return 0.02;
    case Formula::seuclidean:
    case Formula::canberra:
    case Formula::canberra_r:
      return 0.2;
    case Formula::minkowski:
    case Formula::jensenshannon:
      return 2;
    case Formula::minkowski_libm:
    case Formula::jensenshannon_libm:
      return 10;
    default:
      return 0.04;
  }
}

Buffer<double> pack(const PointSet& points, std::span<const Id> ids) {
  const Index count = std::ssize(ids);
  const Index entries = round_up(count, panel_width) * points.stride;
  require_memory(8.0 * static_cast<double>(entries));
  Buffer<double> panels(entries);
  double* out = panels.data();
  for (Index left = 0; left < count; left += panel_width) {
    // The last panel is padded with copies of its last column.
    const double* rows[panel_width];
    for (Index c = 0; c < panel_width; ++c)
      rows[c] = points.values + ids[std::min(left + c, count - 1)] * points.stride;
    for (Index k = 0; k < points.stride; ++k) {
      for (const double* row : rows) std::memcpy(out++, row + k, sizeof(double));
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

class PointMetric::Panels final : public Columns {
 public:
  Panels(const PointMetric& metric, std::span<const Id> ids)
      : metric_(metric), panels_(pack(metric.parts_.points, ids)) {
    if (metric.parts_.careful) ids_.assign(ids.begin(), ids.end());
  }

  void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const override {
    const Parts& parts = metric_.parts_;
    metric_.kernel_.block(parts.points, rows.data(), std::ssize(rows), panels_.data() + begin * parts.points.stride,
                          end - begin, out, stride);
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
  const double distance = kernel_.pair(parts_.points, i, j);
  return std::isnan(distance) && parts_.careful ? parts_.careful(i, j) : distance;
}

std::unique_ptr<Columns> PointMetric::columns(std::span<const Id> ids) const {
  return std::make_unique<Panels>(*this, ids);
}

double PointMetric::cost() const {
  const double per_feature = nanoseconds_per_feature(parts_.formula) + (parts_.points.weights != nullptr ? 0.08 : 0);
  return 0.3 + per_feature * static_cast<double>(parts_.points.features);
}

std::optional<Embedding> PointMetric::embedding() const {
  if (!parts_.form) return std::nullopt;
  const double* points = parts_.embedded.size() > 0 ? parts_.embedded.data() : parts_.points.values;
  return Embedding{points, parts_.points.features, *parts_.form};
}

bool PointMetric::suits_patches() const { return kernel_.step != nullptr && parts_.points.features >= 500; }

void PointMetric::measure(const Patch& patch, const Team& team) const {
  for (Index from = 0; from < parts_.points.features; from += Patch::depth) {
    team.checkpoint();
    kernel_.step(parts_.points, patch, from);
  }
}

std::unique_ptr<Columns> FunctionMetric::columns(std::span<const Id> ids) const {
  return std::make_unique<FunctionColumns>(function_, ids);
}

}  // namespace fasthclust
