#include "distance/stored_matrix.hpp"

#include <algorithm>
#include <vector>

#include "support/prefetch.hpp"

namespace fasthclust {
namespace {

class StoredColumns final : public Columns {
 public:
  StoredColumns(const StoredMatrix& matrix, std::span<const Id> ids) : matrix_(matrix), ids_(ids.begin(), ids.end()) {}

  void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const override {
    for (Index r = 0; r < std::ssize(rows); ++r) {
      matrix_.gather(rows[r], std::span(ids_).subspan(begin, end - begin), out + r * stride);
    }
  }

 private:
  const StoredMatrix& matrix_;
  std::vector<Id> ids_;
};

}  // namespace

double StoredMatrix::pair(Id i, Id j) const {
  const Index entry = row_offset(std::min(i, j)) + std::max(i, j);
  return std::visit([&](const auto* values) -> double { return values[entry]; }, values_);
}

std::unique_ptr<Columns> StoredMatrix::columns(std::span<const Id> ids) const {
  return std::make_unique<StoredColumns>(*this, ids);
}

void StoredMatrix::gather(Id i, std::span<const Id> ids, double* out) const {
  const Index own = row_offset(i);
  const bool whole_rows = has_whole_rows();
  std::visit(
      [&](const auto* values) {
        const auto address = [&](Index k) {
          const Id j = ids[k];
          return values + (j == i ? 0 : j > i || whole_rows ? own + j : row_offset(j) + i);
        };
        read_scattered(true, std::ssize(ids), address,
                       [&](Index k, double value) { out[k] = ids[k] == i ? 0 : value; });
      },
      values_);
}

}  // namespace fasthclust
