#include "tree/pair_blocks.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "simd/dispatch.hpp"
#include "simd/min_plus_kernels.hpp"

namespace fasthclust {
namespace {

// Whether any value is NaN or at least 2^961 in size. Integer arithmetic, so that the loop is vectorised.
bool any_huge(std::span<const double> values) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  std::uint64_t carried = 0;
  for (const double value : values) carried |= (std::bit_cast<std::uint64_t>(value) & ~sign) + (sign >> 5);
  return carried >= sign;
}

}  // namespace

void Block::fill(double value) const {
  for (Index i = 0; i < rows; ++i) std::fill_n(row(i), columns, value);
}

void min_plus(const Block& left, const Block& right, Transposed transposed, const Block& out, const Team& team) {
  const bool down_left = transposed == Transposed::left;
  const bool along_right = transposed == Transposed::right;
  const Index depth = down_left ? left.rows : left.columns;
  const auto& kernel = kernels<MinPlusKernels>();
  // Pieces whose rows of `left` and `out` stay in cache.
  const Index piece = std::max<Index>(512, (1 << 15) / out.rows);
  for (Index j = 0; j < out.columns; j += piece) {
    for (Index k = 0; k < depth; k += piece) {
      team.checkpoint();
      (along_right ? kernel.multiply_transposed : kernel.multiply)({
          .left = down_left ? left.row(k) : left.data + k,
          .left_stride = down_left ? 1 : left.stride,
          .left_step = down_left ? left.stride : 1,
          .right = along_right ? right.row(j) + k : right.row(k) + j,
          .right_stride = right.stride,
          .out = out.data + j,
          .out_stride = out.stride,
          .rows = out.rows,
          .depth = std::min(piece, depth - k),
          .columns = std::min(piece, out.columns - j),
      });
    }
  }
}

PairBlocks::PairBlocks(const Hierarchy& tree, const std::vector<bool>& chosen)
    : tree_(tree), offsets_(tree.rows()), values_(entries(tree, chosen)) {
  for (Id row = 1; row < tree.rows(); ++row) {
    offsets_[row] = offsets_[row - 1] + (chosen[row - 1] ? pairs_joined(tree, tree.node_of(row - 1)) : 0);
  }
}

Index PairBlocks::entries(const Hierarchy& tree, const std::vector<bool>& chosen) {
  Index total = 0;
  for (Id row = 0; row < tree.rows(); ++row) total += chosen[row] ? pairs_joined(tree, tree.node_of(row)) : 0;
  return total;
}

Block PairBlocks::of(Id node) {
  const auto [left, right] = tree_.children(node);
  return {values_.data() + offsets_[tree_.row_of(node)], tree_.size(left), tree_.size(right), tree_.size(right)};
}

void PairBlocks::load(const Dissimilarities& dissimilarities, double share, Team& team) {
  const Index n = tree_.leaves();
  const std::vector<Id> order = tree_.leaf_order();
  const std::vector<Id> between = tree_.rows_between_leaves();
  const auto columns = dissimilarities.columns(order);
  constexpr Index band = Columns::alignment;
  const Index stride = round_up(static_cast<Index>(1 + 2e6 / (band * dissimilarities.cost() + 1000)), band);
  std::atomic<bool> huge = false;

  team.for_ranges(n - 1, band, [&](Index top, Index bottom, int) {
    Buffer<double> tile(band * std::min(stride, n));
    const auto rows = std::span(order).subspan(top, bottom - top);
    // For each row, the node that joins it to the next column.
    std::array<Id, band> joiner{};
    for (Index p = top; p < bottom; ++p) joiner[p - top] = tree_.node_of(between[p]);
    for (Index first = top; first < n; first += stride) {
      team.checkpoint();
      const Index last = std::min(first + stride, n);
      columns->distances(rows, first, last, tile.data(), last - first);
      for (Index p = top; p < bottom; ++p) {
        Id& node = joiner[p - top];
        for (Index q = std::max(first, p + 1); q < last;) {
          if (q == tree_.end(node)) node = tree_.node_of(between[q - 1]);
          const std::span run(tile.data() + (p - top) * (last - first) + q - first,
                              std::min<Index>(last, tree_.end(node)) - q);
          if (any_huge(run)) {
            const auto bad = std::ranges::find_if(run, [](double value) { return !std::isfinite(value); });
            if (bad != run.end()) throw BadPair(order[p], order[q + (bad - run.begin())], *bad);
            huge = true;
          }
          std::ranges::copy(run, of(node).row(p - tree_.begin(node)) + q - tree_.middle(node));
          q += std::ssize(run);
        }
      }
    }
    team.report(share * (1 - static_cast<double>(pair_count(n - bottom)) / static_cast<double>(pair_count(n))));
  });

  if (!huge) return;
  team.for_ranges(values_.size(), 1 << 20, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) values_[i] *= 0x1p-32;
  });
}

}  // namespace fasthclust
