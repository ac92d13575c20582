#pragma once

#include <cstdint>
#include <variant>

#include "distance/dissimilarities.hpp"
#include "support/types.hpp"

namespace fasthclust {

// A matrix in somebody else's memory, read in place.
class StoredMatrix final : public Dissimilarities {
 public:
  enum class Layout : std::uint8_t {
    condensed,
    upper,      // square, of which only the upper triangle is read
    symmetric,  // square and symmetric bit for bit, so that whole rows can be read
  };
  using Values = std::variant<const double*, const float*>;

  StoredMatrix(Values values, Index size, Layout layout) : values_(values), size_(size), layout_(layout) {}

  Index size() const override { return size_; }
  double pair(Id i, Id j) const override;
  std::unique_ptr<Columns> columns(std::span<const Id> ids) const override;
  double cost() const override { return 1; }
  const StoredMatrix* stored() const override { return this; }

  const Values& values() const { return values_; }
  bool has_whole_rows() const { return layout_ == Layout::symmetric; }

  // The pair (i, j), i < j, is entry `row_offset(i) + j` of the values.
  Index row_offset(Index i) const { return layout_ == Layout::condensed ? condensed_row(size_, i) : i * size_; }

  // Writes d(i, ids[k]) to out[k], or 0 where ids[k] is i.
  void gather(Id i, std::span<const Id> ids, double* out) const;

 private:
  Values values_;
  Index size_;
  Layout layout_;
};

}  // namespace fasthclust
