#pragma once

#include <span>

#include "distance/checked_view.hpp"
#include "formulas/lance_williams.hpp"
#include "matrix/rows.hpp"
#include "simd/row_kernels.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// Rows in a plain symmetric matrix. While that fits in cache, writing a column costs less than keeping lazy rows.
class RowSquare final : public Rows {
 public:
  // `sizes` may be empty.
  RowSquare(const CheckedView& view, Update rule, std::span<const double> sizes);

  Index size() const override { return size_; }
  bool is_live(Id x) const override { return sizes()[x] > 0; }
  double distance(Id x, Id y) const override { return row(x)[y]; }
  Neighbor nearest(Id x) override { return nearest_from(x, 0); }
  Neighbor nearest_above(Id x) override { return nearest_from(x, x + 1); }
  std::vector<Neighbor> start_greedy() override;
  void set_ceiling(Id x, double ceiling) override { ceilings_[x] = ceiling; }
  const Merged& merge(Id gone, Id kept, double height) override;

 private:
  double* row(Index x) { return values_.data() + x * stride_; }
  const double* row(Index x) const { return values_.data() + x * stride_; }
  double* sizes() { return row(padded_); }
  const double* sizes() const { return row(padded_); }
  Neighbor nearest_from(Id x, Index from) const;

  const RowKernels& kernels_;
  Update rule_;
  Index size_;
  Index padded_;
  Index stride_;
  Buffer<double> values_;  // the matrix, and a last row of sizes
  std::vector<Id> live_;
  std::vector<double> ceilings_;
  std::vector<Id> undercut_;
  Merged merged_;
};

}  // namespace fasthclust
