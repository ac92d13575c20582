#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "distance/sparse_rows.hpp"
#include "simd/dispatch.hpp"
#include "simd/sparse_kernels.hpp"

namespace fasthclust {

// A few sparse rows by feature: the postings of a feature are the rows that have it, by their positions among the few.
class InvertedIndex {
 public:
  static constexpr Index most_rows = 4096;  // so that their sums stay in the first cache

  InvertedIndex() = default;

  // Of row(position) for each position in [0, count), whose features are below `features`.
  template <class Row>
  InvertedIndex(Index count, Index features, const Row& row) : starts_(1) {
    // A zero for each feature, kept for the next index unless an exception leaves other values.
    thread_local std::vector<Index> zeros;
    std::vector<Index> counts = std::move(zeros);
    counts.resize(features);
    for (Index position = 0; position < count; ++position) {
      for (const Id feature : row(position).columns) {
        if (counts[feature]++ == 0) features_.push_back(feature);
      }
    }
    std::ranges::sort(features_);
    for (const Id feature : features_)
      starts_.push_back(starts_.back() + std::exchange(counts[feature], starts_.back()));
    positions_.resize(starts_.back());
    values_.resize(starts_.back());
    for (Index position = 0; position < count; ++position) {
      const SparseView entries = row(position);
      for (std::size_t k = 0; k < entries.columns.size(); ++k) {
        const Index posting = counts[entries.columns[k]]++;
        positions_[posting] = static_cast<std::uint16_t>(position);
        values_[posting] = entries.values[k];
      }
    }
    for (const Id feature : features_) counts[feature] = 0;
    zeros = std::move(counts);

    shift_ = static_cast<int>(std::bit_width(static_cast<std::size_t>(features) / (4 * features_.size() + 1)));
    directory_.resize((features >> shift_) + 2);
    for (const Id feature : features_) ++directory_[(feature >> shift_) + 1];
    std::partial_sum(directory_.begin(), directory_.end(), directory_.begin());
    features_.push_back(std::numeric_limits<Id>::max());
  }

  // Adds term(x, y) to the sum at each position, for the features that its row shares with this one, in order.
  template <class Term>
  void add_shared(const SparseView& row, double* sums, const Term& term) const {
    for_each_feature(row, [&](double x, Index begin, Index end) {
      add_postings(begin, end, sums, [&](double y) { return term(x, y); });
    });
  }

  // The same for the features that either row has. It walks through all the postings, and stops at each feature of
  // `row` to add that to all `count` sums, which are aligned and padded as the kernels need.
  template <class Term>
  void add_either(const SparseView& row, double* sums, Index count, const Term& term) const {
    const auto add_to_all = kernels<SparseKernels>().add_to_all;
    const auto alone = [&](double y) { return term(y, 0); };
    const std::uint16_t* positions = positions_.data();
    std::array<double, most_rows> shared;  // NOLINT(cppcoreguidelines-pro-type-member-init): written before it is read
    Index done = 0;
    for_each_feature(row, [&](double x, Index begin, Index end) {
      add_postings(done, begin, sums, alone);
      for (Index p = begin; p < end; ++p) shared[p - begin] = sums[positions[p]] + term(x, values_[p]);
      add_to_all(sums, count, alone(x));
      for (Index p = begin; p < end; ++p) sums[positions[p]] = shared[p - begin];
      done = end;
    });
    add_postings(done, starts_.back(), sums, alone);
  }

 private:
  template <class Term>
  void add_postings(Index begin, Index end, double* sums, const Term& term) const {
    const std::uint16_t* positions = positions_.data();
    const double* values = values_.data();
#ifdef __GNUC__
#pragma GCC unroll 4
#endif
    for (Index p = begin; p < end; ++p) sums[positions[p]] += term(values[p]);
  }

  // Calls see(x, begin, end) for each entry x of the row, in order, with the range of its feature's postings. The
  // postings are in the order of the features, so an empty range too is in its right place.
  template <class See>
  void for_each_feature(const SparseView& row, const See& see) const {
    // The look-ups of a batch miss the cache together, not one after the other.
    constexpr std::size_t batch = 16;
    std::array<std::pair<Index, Index>, batch> ranges;
    for (std::size_t first = 0; first < row.columns.size(); first += batch) {
      const std::size_t count = std::min(batch, row.columns.size() - first);
      for (std::size_t k = 0; k < count; ++k) ranges[k] = postings_of(row.columns[first + k]);
      for (std::size_t k = 0; k < count; ++k) see(row.values[first + k], ranges[k].first, ranges[k].second);
    }
  }

  std::pair<Index, Index> postings_of(Id feature) const {
    const Id* bucket = &directory_[feature >> shift_];
    Index place = bucket[0];
    if (bucket[1] - place > 1) {
      place = std::lower_bound(&features_[place], &features_[bucket[1]], feature) - features_.data();
    } else {
      place += Index{features_[place] < feature};
    }
    return {starts_[place], starts_[place + Index{features_[place] == feature}]};
  }

  int shift_ = 0;
  std::vector<Id>
      directory_;  // by feature >> shift_: the first place among `features_` that is not in an earlier bucket
  std::vector<Id> features_;  // those with postings, in order, and then one that no row has
  std::vector<Index> starts_;
  std::vector<std::uint16_t> positions_;
  std::vector<double> values_;
};

}  // namespace fasthclust
