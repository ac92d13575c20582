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

// Puts into the last place of a sketch what the others lack of a squared length.
void add_rest(std::span<double> sketch, double square) {
  sketch.back() =
      std::sqrt(std::max(0.0, square - std::transform_reduce(sketch.begin(), sketch.end(), sketch.begin(), 0.0)));
}

// Subspace iteration on the directions of the sample from its middle, which gives outliers no more weight than others.
// The result has a row for each feature, a column for each axis, and a last column of zeros.
std::vector<double> find_axes(const CenterSample& sample, Index width, Team& team) {
  const Index features = sample.features();
  const Index count = sample.count();
  const double* middle = sample.middle().data();
  const std::vector<double> squares = sample.squares_from(middle);
  const auto project = kernels<ByteKernels>().project;
  std::vector<double> weights(count * width);
  for (Index s = 0; s < count; ++s) weights[s * width + s % width] = squares[s] > 0 ? 1 / std::sqrt(squares[s]) : 0;
  std::vector<double> matrix(features * width);
  for (int round = 0;; ++round) {
    team.for_ranges(features, 64, [&](Index begin, Index end, int) {
      std::vector<double> values(count);
      std::vector<double> mean(count);
      for (Index k = begin; k < end; ++k) {
        for (Index s = 0; s < count; ++s) values[s] = sample[s][k];
        std::ranges::fill(mean, middle[k]);
        project(values.data(), mean.data(), count, weights.data(), width, &matrix[k * width]);
      }
    });
    orthonormalize(matrix, width, team);
    if (round == 2) return matrix;
    team.for_ranges(count, 64, [&](Index begin, Index end, int) {
      for (Index s = begin; s < end; ++s) {
        project(sample[s], middle, features, matrix.data(), width, &weights[s * width]);
        for (Index j = 0; j < width; ++j) weights[s * width + j] *= squares[s] > 1e-300 ? 1 / squares[s] : 0;
      }
    });
  }
}

// Counts the pairs of the sample whose sketches are about as near as nearest neighbours are.
bool rule_out_most(std::span<const double> matrix, Index width, const CenterSample& sample) {
  constexpr Index trials = 32;
  const Index count = sample.count();
  const double* middle = sample.middle().data();
  const std::vector<double> from_middle = sample.squares_from(middle);
  std::vector<double> sketches(count * width);
  for (Index s = 0; s < count; ++s) {
    kernels<ByteKernels>().project(sample[s], middle, sample.features(), matrix.data(), width, &sketches[s * width]);
    add_rest({&sketches[s * width], static_cast<std::size_t>(width)}, from_middle[s]);
  }
  Index left = 0;
  for (Index trial = 0; trial < trials; ++trial) {
    const Index s = trial * count / trials;
    std::vector<double> squares = sample.squares_from(sample[s]);
    squares[s] = infinity;
    const double reach = std::sqrt(std::ranges::min(squares)) + 0.04 * std::sqrt(from_middle[s]);
    for (Index t = 0; t < count; ++t) {
      const double square = kernels<ByteKernels>().squared_distance(&sketches[s * width], &sketches[t * width], width);
      left += Index{square <= reach * reach};
    }
  }
  return 4 * left < trials * count;
}

}  // namespace

PrincipalAxes::PrincipalAxes(const CenterSample& sample, Index points, Team& team)
    : features_(sample.features()), width_(std::min<Index>(round_up(ceil_div(features_, 20), 16), widest)) {
  if (points >= least_points && features_ >= least_features && sample.count() >= 4 * width_) {
    const std::vector<double> matrix = find_axes(sample, width_, team);
    if (rule_out_most(matrix, width_, sample)) {
      round_axes(matrix);
      return;
    }
  }
  width_ = 0;
}

// Rounded axes are not quite at right angles. By Gershgorin's theorem, they stretch no square by more than the greatest
// sum of one's cosines with all.
void PrincipalAxes::round_axes(std::span<const double> matrix) {
  axes_.reset({features_}, width_);
  Encoder encoder(features_);
  std::vector<double> axis(features_);
  const std::vector<double> origin(features_);
  for (Index j = 0; j < width_; ++j) {
    for (Index k = 0; k < features_; ++k) axis[k] = matrix[k * width_ + j];
    axes_.set(j, encoder.encode(axis.data(), origin, 0), encoder.words());
  }
  double stretch = 1;
  std::array<double, widest> cosines{};
  for (Index j = 0; j < width_; ++j) {
    write_products(axes_, j, cosines.data());
    stretch = std::max(stretch, std::transform_reduce(cosines.begin(), cosines.end(), 0.0, std::plus(),
                                                      [](double c) { return std::abs(c); }));
  }
  shrink_ = (1 - 0x1p-40) / std::sqrt(stretch);
}

void PrincipalAxes::write_products(const CodeTable& table, Index place, double* out) const {
  std::array<std::int32_t, widest> products;  // NOLINT(*-member-init): filled before it is read
  kernels<ByteKernels>().multiply(table.layer(nullptr), place, axes_.layer(nullptr), width_, products.data());
  const double scale = shrink_ * table[place].inverse;
  for (Index j = 0; j < width_; ++j) out[j] = products[j] * axes_[j].inverse * scale;
}

void PrincipalAxes::write_sketch(const CodeTable& table, Index place, double* out) const {
  write_products(table, place, out);
  add_rest({out, static_cast<std::size_t>(width_)}, 1);
}

void PrincipalAxes::arrange(const Centroids& centroids, std::span<const double> middle, double unit, std::span<Id> ids,
                            Team& team) const {
  Buffer<Projected> points(std::ssize(ids));
  team.for_ranges(points.size(), 256, [&](Index begin, Index end, int) {
    std::vector<double> center(features_);
    Encoder encoder(features_);
    CodeTable coded({features_}, 1);
    std::array<double, widest> at{};
    for (Index i = begin; i < end; ++i) {
      centroids.write_center(ids[i], center.data());
      coded.set(0, encoder.encode(center.data(), middle, 0), encoder.words());
      write_products(coded, 0, at.data());
      const double length = std::min(coded[0].length * unit, 1e30);
      points[i].id = ids[i];
      for (Index j = 0; j < leading; ++j) points[i].at[j] = static_cast<float>(at[j] * length);
    }
  });
  sort_as_leaves(points, team);
  std::ranges::transform(points, ids.begin(), &Projected::id);
}

}  // namespace fasthclust
