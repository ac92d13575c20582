#include "neighbors/center_sample.hpp"

#include <algorithm>
#include <cmath>

#include "simd/byte_kernels.hpp"
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

CenterSample::CenterSample(Index features, Index population, const std::function<void(Index, double*)>& write)
    : features_(features),
      count_(std::min(population, std::clamp<Index>(std::min(population / 16, (1 << 21) / features), 32, 512))),
      centers_(count_ * features),
      middle_(features) {
  for (Index s = 0; s < count_; ++s) write(s * population / count_, &centers_[s * features_]);
  const double* typical = (*this)[0];
  double least = infinity;
  for (Index fifth = 0; fifth < 5; ++fifth) {
    const double* center = (*this)[count_ * fifth / 5];
    const double spread = median_of(squares_from(center));
    typical = spread < least ? center : typical;
    least = std::min(least, spread);
  }
  const std::vector<double> squares = squares_from(typical);
  double near_count = 0;
  for (Index s = 0; s < count_; ++s) {
    if (squares[s] > 16 * least) continue;
    for (Index k = 0; k < features_; ++k) middle_[k] += (*this)[s][k] - typical[k];
    ++near_count;
  }
  for (Index k = 0; k < features_; ++k) middle_[k] = typical[k] + middle_[k] / near_count;
}

std::vector<double> CenterSample::squares_from(const double* point) const {
  std::vector<double> squares(count_);
  const auto squared_distance = kernels<ByteKernels>().squared_distance;
  for (Index s = 0; s < count_; ++s) squares[s] = squared_distance((*this)[s], point, features_);
  return squares;
}

double CenterSample::unit() const {
  return std::ldexp(1.0, -std::ilogb(std::max(median_of(squares_from(middle_.data())), 1e-280)) / 2);
}

}  // namespace fasthclust
