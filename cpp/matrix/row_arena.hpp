#pragma once

#include <algorithm>
#include <vector>

#include "support/buffer.hpp"
#include "support/resources.hpp"
#include "support/team.hpp"

namespace fasthclust {

// Memory for rows whose length never grows, so that any row that was given back is long enough for the next.
class RowArena {
 public:
  explicit RowArena(Team& team) : team_(team) {}

  double* take(Index length) {
    if (!spare_.empty()) {
      double* row = spare_.back();
      spare_.pop_back();
      return row;
    }
    length = round_up(length, line) | line;  // An odd number of cache lines spreads a column over all cache sets.
    if (blocks_.empty() || used_ + length > blocks_.back().size()) {
      const Index entries = std::min(length, rows_per_block) * length;
      if (blocks_.size() % blocks_per_check == 0)
        require_memory(sizeof(double) * blocks_per_check * static_cast<double>(entries));
      blocks_.emplace_back(entries);
      used_ = 0;
      // Threads that share a row would all wait for the same fresh page.
      team_.for_ranges(entries, huge_page, [&](Index begin, Index, int) { blocks_.back()[begin] = 0; });
    }
    used_ += length;
    return blocks_.back().data() + used_ - length;
  }

  void give_back(double* row) { spare_.push_back(row); }

 private:
  static constexpr Index line = 8;
  static constexpr Index huge_page = Index{1} << 18;
  static constexpr Index rows_per_block = 128;
  static constexpr std::size_t blocks_per_check = 4;

  Team& team_;
  std::vector<Buffer<double>> blocks_;
  std::vector<double*> spare_;
  Index used_ = 0;
};

}  // namespace fasthclust
