#include "tree/pair_blocks.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "distance/stored_matrix.hpp"
#include "distance/strips.hpp"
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

// The pairs of the leaf at position p with those to its right lie in one row of each of a few blocks.
class PairBlocks::Loader {
 public:
  Loader(PairBlocks& blocks, double share, Team& team)
      : blocks_(blocks),
        tree_(blocks.tree_),
        order_(tree_.leaf_order()),
        between_(tree_.rows_between_leaves()),
        share_(share),
        team_(team) {}

  // Picking from the matrix in leaf order would miss the cache at every entry. So whole rows are first copied in
  // their stored order, a band at a time, since consecutive rows share the cache lines of their columns.
  void read(const StoredMatrix& matrix) {
    constexpr Index band = 16;
    const Index n = tree_.leaves();
    const Index stride = round_up(n, 16) + 8;  // an odd number of cache lines
    std::vector<Buffer<double>> scratch(team_.size());
    team_.for_ranges(n, band, [&](Index top, Index bottom, int thread) {
      if (scratch[thread].size() == 0) scratch[thread] = Buffer<double>(band * stride);
      const Block rows{scratch[thread].data(), bottom - top, n, stride};
      std::visit(
          [&](const auto* values) {
            for (Index j = 0; j < bottom; ++j) {
              const Index column = matrix.row_offset(j);
              for (Index i = std::max(top, j + 1); i < bottom; ++i) rows.row(i - top)[j] = values[column + i];
            }
            for (Index i = top; i < bottom; ++i) {
              std::copy_n(values + (matrix.row_offset(i) + i + 1), n - i - 1, rows.row(i - top) + i + 1);
            }
          },
          matrix.values());
      for (Index i = top; i < bottom; ++i) {
        fill_row(tree_.begin(static_cast<Id>(i)), 0, n, [&, row = rows.row(i - top)](Index q, std::span<double> run) {
          for (double& value : run) value = row[order_[q++]];
        });
      }
      team_.report(share_ * static_cast<double>(bottom) / static_cast<double>(n));
    });
  }

  void compute(const Dissimilarities& dissimilarities) {
    constexpr Index band = Columns::alignment;
    const Index n = tree_.leaves();
    const auto columns = columns_in_strips(dissimilarities, order_, team_);
    const Index width = round_up(static_cast<Index>(1 + 2e6 / (band * dissimilarities.cost() + 4000)), band);
    team_.for_ranges(n - 1, band, [&](Index top, Index bottom, int) {
      Buffer<double> tile(band * std::min(width, n));
      for (Index first = top; first < n; first += width) {
        team_.checkpoint();
        const Index last = std::min(first + width, n);
        columns->distances(std::span(order_).subspan(top, bottom - top), first, last, tile.data(), last - first);
        for (Index p = top; p < bottom; ++p) {
          fill_row(p, first, last, [&](Index q, std::span<double> run) {
            std::copy_n(tile.data() + (p - top) * (last - first) + q - first, run.size(), run.data());
          });
        }
      }
      team_.report(share_ * (1 - static_cast<double>(pair_count(n - bottom)) / static_cast<double>(pair_count(n))));
    });
  }

  bool saw_huge() const { return huge_; }

 private:
  // Calls fill(first position, place) for each run of the pairs of p with the later positions in [first, last).
  template <class Fill>
  void fill_row(Index p, Index first, Index last, const Fill& fill) {
    for (Index middle = p + 1; middle < last;) {
      const Id node = tree_.node_of(between_[middle - 1]);
      const Index q = std::max(first, middle);
      const Index count = std::min<Index>(last, tree_.end(node)) - q;
      if (count > 0) {
        const std::span run(blocks_.of(node).row(p - tree_.begin(node)) + q - middle, count);
        fill(q, run);
        if (any_huge(run)) {
          const auto bad = std::ranges::find_if(run, [](double value) { return !std::isfinite(value); });
          if (bad != run.end()) throw BadPair(order_[p], order_[q + (bad - run.begin())], *bad);
          huge_ = true;
        }
      }
      middle = tree_.end(node);
    }
  }

  PairBlocks& blocks_;
  const Hierarchy& tree_;
  std::vector<Id> order_;
  std::vector<Id> between_;
  double share_;
  Team& team_;
  std::atomic<bool> huge_ = false;
};

void PairBlocks::load(const Dissimilarities& dissimilarities, double share, Team& team) {
  Loader loader(*this, share, team);
  if (dissimilarities.stored() != nullptr) {
    loader.read(*dissimilarities.stored());
  } else {
    loader.compute(dissimilarities);
  }
  if (!loader.saw_huge()) return;
  team.for_ranges(values_.size(), 1 << 20, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) values_[i] *= 0x1p-32;
  });
}

}  // namespace fasthclust
