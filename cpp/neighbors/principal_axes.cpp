#include "neighbors/principal_axes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "simd/byte_kernels.hpp"
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

// With fewer, finding the axes takes longer than they save.
constexpr Index least_points = 4096;
constexpr Index least_features = 32;
constexpr Index leading = 16;

// Gram and Schmidt's method on the columns, twice over. A column that depends on those before becomes zero.
void orthonormalize(std::vector<double>& matrix, Index width, const Team& team) {
  const Index features = std::ssize(matrix) / width;
  std::vector<double> column(features);
  const std::vector<double> origin(features);
  std::vector<double> overlaps(width);
  const auto length = [&] { return std::sqrt(std::inner_product(column.begin(), column.end(), column.begin(), 0.0)); };
  for (Index j = 0; j < width; ++j) {
    team.checkpoint();
    for (Index k = 0; k < features; ++k) column[k] = matrix[k * width + j];
    const double before = length();
    for (int pass = 0; pass < 2; ++pass) {
      kernels<ByteKernels>().project(column.data(), origin.data(), features, matrix.data(), width, overlaps.data());
      for (Index k = 0; k < features; ++k) {
        column[k] -= std::transform_reduce(overlaps.begin(), overlaps.begin() + j, &matrix[k * width], 0.0);
      }
    }
    const double after = length();
    const bool independent = j + 1 < width && after > 1e-6 * before && after > 1e-100;
    for (Index k = 0; k < features; ++k) matrix[k * width + j] = independent ? column[k] / after : 0;
  }
}

struct Projected {
  std::array<float, leading> at;
  Id id;
};

void sort_as_leaves(std::span<Projected> points, const Team& team) {
  const Index count = std::ssize(points);
  if (count <= panel_width) return;
  team.checkpoint();
  std::array<float, leading> spreads{};
  for (Index i = 0; i < count / 2; i += ceil_div(count, 128)) {
    for (Index k = 0; k < leading; ++k) spreads[k] += std::abs(points[i].at[k] - points[count - 1 - i].at[k]);
  }
  const Index axis = std::ranges::max_element(spreads) - spreads.begin();
  const Index half = round_up(count / 2, panel_width);
  std::ranges::nth_element(points, points.begin() + half, {}, [=](const Projected& point) { return point.at[axis]; });
  sort_as_leaves(points.first(half), team);
  sort_as_leaves(points.subspan(half), team);
}

}  // namespace

PrincipalAxes::PrincipalAxes(const CenterSample& sample, Index points, Team& team)
    : features_(sample.features()), width_(std::min<Index>(round_up(ceil_div(features_, 20), 16), widest)) {
  if (points >= least_points && features_ >= least_features && sample.count() >= 4 * width_) {
    iterate(sample, team);
    if (rules_out_most(sample)) return;
  }
  width_ = 0;
  matrix_ = {};
}

// Subspace iteration on the directions of the sample from its middle, which gives outliers no more weight than others.
void PrincipalAxes::iterate(const CenterSample& sample, Team& team) {
  const Index count = sample.count();
  const double* middle = sample.middle().data();
  const std::vector<double> squares = sample.squares_from(middle);
  const auto project = kernels<ByteKernels>().project;
  std::vector<double> weights(count * width_);
  for (Index s = 0; s < count; ++s) weights[s * width_ + s % width_] = squares[s] > 0 ? 1 / std::sqrt(squares[s]) : 0;
  matrix_.resize(features_ * width_);
  for (int round = 0;; ++round) {
    team.for_ranges(features_, 64, [&](Index begin, Index end, int) {
      std::vector<double> values(count);
      std::vector<double> mean(count);
      for (Index k = begin; k < end; ++k) {
        for (Index s = 0; s < count; ++s) values[s] = sample[s][k];
        std::ranges::fill(mean, middle[k]);
        project(values.data(), mean.data(), count, weights.data(), width_, &matrix_[k * width_]);
      }
    });
    orthonormalize(matrix_, width_, team);
    if (round == 2) return;
    team.for_ranges(count, 64, [&](Index begin, Index end, int) {
      for (Index s = begin; s < end; ++s) {
        project(sample[s], middle, features_, matrix_.data(), width_, &weights[s * width_]);
        for (Index j = 0; j < width_; ++j) weights[s * width_ + j] *= squares[s] > 1e-300 ? 1 / squares[s] : 0;
      }
    });
  }
}

// Counts the pairs of the sample whose sketches are about as near as nearest neighbours are.
bool PrincipalAxes::rules_out_most(const CenterSample& sample) const {
  constexpr Index trials = 32;
  const Index count = sample.count();
  const double* middle = sample.middle().data();
  const std::vector<double> from_middle = sample.squares_from(middle);
  std::vector<double> sketches(count * width_);
  for (Index s = 0; s < count; ++s) write_sketch(sample[s], middle, from_middle[s], &sketches[s * width_]);
  Index left = 0;
  for (Index trial = 0; trial < trials; ++trial) {
    const Index s = trial * count / trials;
    std::vector<double> squares = sample.squares_from(sample[s]);
    squares[s] = infinity;
    const double reach = std::sqrt(std::ranges::min(squares)) + 0.04 * std::sqrt(from_middle[s]);
    for (Index t = 0; t < count; ++t) {
      const double square =
          kernels<ByteKernels>().squared_distance(&sketches[s * width_], &sketches[t * width_], width_);
      left += Index{square <= reach * reach};
    }
  }
  return 4 * left < trials * count;
}

void PrincipalAxes::write_sketch(const double* point, const double* middle, double square, double* out) const {
  kernels<ByteKernels>().project(point, middle, features_, matrix_.data(), width_, out);
  out[width_ - 1] = std::sqrt(std::max(0.0, square - std::transform_reduce(out, out + width_, out, 0.0)));
}

void PrincipalAxes::arrange(const Centroids& centroids, const double* middle, double unit, std::span<Id> ids,
                            Team& team) const {
  std::vector<double> first_axes(features_ * leading);
  for (Index k = 0; k < features_; ++k) std::copy_n(&matrix_[k * width_], leading, &first_axes[k * leading]);
  Buffer<Projected> points(std::ssize(ids));
  team.for_ranges(points.size(), 256, [&](Index begin, Index end, int) {
    std::vector<double> center(features_);
    std::array<double, leading> at{};
    for (Index i = begin; i < end; ++i) {
      centroids.write_center(ids[i], center.data());
      kernels<ByteKernels>().project(center.data(), middle, features_, first_axes.data(), leading, at.data());
      points[i].id = ids[i];
      std::ranges::transform(at, points[i].at.begin(), [&](double x) { return std::clamp(x * unit, -1e30, 1e30); });
    }
  });
  sort_as_leaves(points, team);
  std::ranges::transform(points, ids.begin(), &Projected::id);
}

}  // namespace fasthclust
