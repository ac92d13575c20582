#pragma once

#include <span>
#include <vector>

#include "support/types.hpp"

namespace fasthclust {

// A table in compressed sparse rows. Each row has its features in order.
struct SparseRows {
  Index features = 0;  // that the rows may name
  std::span<const Index> starts;
  std::span<const Id> columns;
  std::span<const double> values;

  Index size() const { return std::ssize(starts) - 1; }
  Index length(Index i) const { return starts[i + 1] - starts[i]; }
  std::span<const Id> columns_of(Index i) const { return columns.subspan(starts[i], length(i)); }
  std::span<const double> values_of(Index i) const { return values.subspan(starts[i], length(i)); }
};

// The entries of one row, or of a mean of rows.
struct SparseView {
  std::span<const Id> columns;
  std::span<const double> values;
};

// Calls see(feature, x, y) for each feature that either has, in order, with 0 for the one that lacks it.
template <class See>
void for_each_in_either(const SparseView& a, const SparseView& b, const See& see) {
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < a.columns.size() && j < b.columns.size()) {
    const bool in_a = a.columns[i] <= b.columns[j];
    const bool in_b = b.columns[j] <= a.columns[i];
    see(in_a ? a.columns[i] : b.columns[j], in_a ? a.values[i] : 0, in_b ? b.values[j] : 0);
    i += in_a ? 1 : 0;
    j += in_b ? 1 : 0;
  }
  for (; i < a.columns.size(); ++i) see(a.columns[i], a.values[i], 0.0);
  for (; j < b.columns.size(); ++j) see(b.columns[j], 0.0, b.values[j]);
}

inline double squared_distance(const SparseView& a, const SparseView& b) {
  double sum = 0;
  for_each_in_either(a, b, [&](Id, double x, double y) { sum += (x - y) * (x - y); });
  return sum;
}

inline SparseView row_of(const SparseRows& rows, Index i) { return {rows.columns_of(i), rows.values_of(i)}; }

// The means of clusters of sparse rows. A cluster has the slot of one of its rows. They never hold more entries than
// the rows do.
class SparseMeans {
 public:
  explicit SparseMeans(const SparseRows& rows) : rows_(rows), means_(rows.size()) {}

  SparseView operator[](Id x) const {
    return means_[x].columns.empty() ? row_of(rows_, x) : SparseView{means_[x].columns, means_[x].values};
  }

  // Moves the mean in `kept` this share of the way to that in `gone`.
  void merge(Id kept, Id gone, double share) {
    Mean mean;
    const std::size_t most = (*this)[kept].columns.size() + (*this)[gone].columns.size();
    mean.columns.reserve(most);
    mean.values.reserve(most);
    for_each_in_either((*this)[kept], (*this)[gone], [&](Id feature, double x, double y) {
      mean.columns.push_back(feature);
      mean.values.push_back(x + share * (y - x));
    });
    means_[kept] = std::move(mean);
    means_[gone] = {};
  }

 private:
  struct Mean {
    std::vector<Id> columns;
    std::vector<double> values;
  };

  SparseRows rows_;
  std::vector<Mean> means_;  // empty for a row that is still alone
};

}  // namespace fasthclust
