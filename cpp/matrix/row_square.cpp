#include "matrix/row_square.hpp"

#include <algorithm>
#include <numeric>

#include "simd/dispatch.hpp"

namespace fasthclust {

RowSquare::RowSquare(const CheckedView& view, Update rule, std::span<const double> initial_sizes)
    : kernels_(kernels<RowKernels>()),
      rule_(rule),
      size_(view.size()),
      padded_(round_up(size_, RowKernels::padding)),
      stride_(padded_ | RowKernels::padding),  // An odd number of cache lines spreads a column over all cache sets.
      values_((padded_ + 1) * stride_),
      live_(size_) {
  std::iota(live_.begin(), live_.end(), 0);
  const bool stored = view.source().stored() != nullptr;
  const auto columns = stored ? nullptr : view.source().columns(live_);
  for (Index x = 0; x < padded_; ++x) std::fill_n(row(x) + padded_ - RowKernels::padding, RowKernels::padding, 0.0);
  constexpr Index band = Columns::alignment;
  for (Index first = 0; first < size_; first += band) {
    const Index last = std::min(size_, first + band);
    if (!stored)
      columns->distances(std::span(live_).subspan(first, last - first), first, size_, row(first) + first, stride_);
    for (Index x = first; x < last; ++x) {
      double* own = row(x) + x + 1;
      const Index count = size_ - x - 1;
      const double* values = stored ? view.stored_run(x, x + 1, size_, own) : view.prepare(own, count, own);
      if (values != own) std::copy_n(values, count, own);
      row(x)[x] = infinity;
    }
  }
  kernels_.mirror(values_.data(), padded_, stride_);
  std::fill(std::fill_n(sizes(), size_, 1.0), sizes() + padded_, 0.0);
  std::ranges::copy(initial_sizes, sizes());
}

Neighbor RowSquare::nearest_from(Id x, Index from) const {
  const Least least = kernels_.least(row(x), sizes(), from, padded_);
  return {least.value < infinity ? static_cast<Id>(least.position) : no_id, least.value};
}

std::vector<Neighbor> RowSquare::start_greedy() {
  std::vector<Neighbor> neighbors(size_);
  ceilings_.resize(size_);
  undercut_.resize(size_);
  merged_.undercut.reserve(size_);
  for (Id x = 0; x < size_; ++x) {
    neighbors[x] = nearest_above(x);
    ceilings_[x] = neighbors[x].distance;
  }
  return neighbors;
}

const Rows::Merged& RowSquare::merge(Id gone, Id kept, double height) {
  const auto [lower, higher] = std::minmax(gone, kept);
  const Join join{sizes()[lower], sizes()[higher], height};
  double* values = row(kept);
  kernels_.update(rule_, join, row(lower), row(higher), sizes(), padded_, values);
  values[kept] = infinity;
  sizes()[gone] = 0;
  sizes()[kept] = join.lower_size + join.higher_size;
  // Prim's algorithm never reads the column of its one merged cluster.
  if (rule_ == Update::single && ceilings_.empty()) {
    merged_.nearest = nearest(kept);
    return merged_;
  }
  live_.erase(std::ranges::find(live_, gone));
  double* column = values_.data() + kept;
  const Index stride = stride_;
  for (const Id x : live_) column[x * stride] = values[x];

  if (!ceilings_.empty()) {
    ceilings_[gone] = -infinity;
    merged_.nearest = nearest_above(kept);
    merged_.undercut.resize(kernels_.below(values, ceilings_.data(), -infinity, kept, undercut_.data()));
    for (std::size_t k = 0; k < merged_.undercut.size(); ++k)
      merged_.undercut[k] = {undercut_[k], values[undercut_[k]]};
  }
  return merged_;
}

}  // namespace fasthclust
