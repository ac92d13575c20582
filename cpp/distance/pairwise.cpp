#include "distance/pairwise.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <vector>

#include "distance/point_metric.hpp"
#include "support/buffer.hpp"

namespace fasthclust {
namespace {

// The triangle is cut into bands of rows and strips of columns.
struct Blocks {
  Index band;
  Index strip;
};

// Cheap pairs are bound by writing the matrix, which wants long runs within a row. Dear ones are bound by reading
// the points, which wants square blocks, small enough for Ctrl-C to be seen between them.
Blocks choose_blocks(double cost) {
  if (cost < 4) return {32, 512};
  if (cost < 2000) return {128, 128};
  return {cost < 2e4 ? 32 : 4, 32};
}

// The condensed matrix, which threads fill block by block.
class Triangle {
 public:
  Triangle(Index size, double* values, Team& team, double share_of_job)
      : size_(size), values_(values), team_(team), share_of_job_(share_of_job) {}

  // Takes what lies above the diagonal from a block of rows [top, bottom) and columns [left, right).
  void take(Index top, Index bottom, Index left, Index right, const double* block, Index stride) {
    Index pairs = 0;
    for (Index i = top; i < std::min(bottom, right - 1); ++i) {
      const Index j = std::max(i + 1, left);
      std::copy_n(block + (i - top) * stride + (j - left), right - j, values_ + (condensed_row(size_, i) + j));
      pairs += right - j;
    }
    if (share_of_job_ > 0) {
      team_.report(share_of_job_ * static_cast<double>(pairs_done_ += pairs) / static_cast<double>(pair_count(size_)));
    }
  }

 private:
  Index size_;
  double* values_;
  Team& team_;
  double share_of_job_;
  std::atomic<Index> pairs_done_ = 0;
};

void by_patches(const PointMetric& metric, Triangle& triangle, Team& team) {
  constexpr Index band = Patch::stride;
  const Index n = metric.size();
  const Index strip = std::min(round_up(ceil_div(n, 2 * Index{team.size()}), Patch::unit), Patch::stride);
  const Index bands = ceil_div(n - 1, band);
  constexpr Index area = band * Patch::stride;
  Buffer<double> scratch(2 * area * team.size());
  // Counting strips from the right starts with the longest, and leaves the ragged one with the fewest rows.
  team.for_each(ceil_div(n, strip) * bands, [&](Index task, int thread) {
    const Index right = n - task / bands * strip;
    const Index top = task % bands * band;
    if (top >= right - 1) return;
    double* sums = scratch.data() + 2 * area * thread;
    const Patch patch{top, std::min(top + band, n), std::max(right - strip, Index{0}), right, sums, sums + area};
    metric.measure(patch, team);
    triangle.take(patch.top, patch.bottom, patch.left, patch.right, patch.out, Patch::stride);
  });
}

void by_columns(const Dissimilarities& source, Triangle& triangle, Team& team) {
  const Index n = source.size();
  const Blocks blocks = choose_blocks(source.cost());
  const Index band = std::min(blocks.band, n);
  const Index strip = std::min(blocks.strip, round_up(n, Columns::alignment));
  const Index bands = ceil_div(n - 1, band);
  const Index strips = ceil_div(n, strip);

  std::vector<Id> ids(n);
  std::iota(ids.begin(), ids.end(), 0);
  const auto range = [&](Index begin, Index end) { return std::span<const Id>(ids).subspan(begin, end - begin); };
  std::vector<std::unique_ptr<Columns>> columns(strips);
  team.for_each(strips,
                [&](Index s, int) { columns[s] = source.columns(range(s * strip, std::min(n, (s + 1) * strip))); });

  Buffer<double> scratch(team.size() * band * strip);
  const auto fill = [&](Index top, Index bottom, Index s, double* block) {
    const Index left = s * strip;
    const Index right = std::min(n, left + strip);
    // Across the diagonal, fewer rows at a time waste fewer pairs.
    const Index step = bottom > left ? Columns::alignment : band;
    for (Index first = top; first < std::min(bottom, right - 1); first += step) {
      const Index last = std::min({first + step, bottom, right - 1});
      const Index begin = std::max(first - left, Index{0}) / Columns::alignment * Columns::alignment;
      columns[s]->distances(range(first, last), begin, right - left, block, strip);
      triangle.take(first, last, left + begin, right, block, strip);
    }
  };

  // Threads that own whole bands take no page faults on each other's memory, but need enough bands to share out.
  const Index pieces = bands >= 16 * Index{team.size()} ? 1 : strips;
  team.for_each(bands * pieces, [&](Index task, int thread) {
    const Index top = task / pieces * band;
    for (Index s = top / strip + task % pieces; s < strips; s += pieces) {
      team.checkpoint();
      fill(top, std::min(top + band, n), s, scratch.data() + thread * band * strip);
    }
  });
}

}  // namespace

void pairwise(const Dissimilarities& source, double* condensed, Team& team, double share_of_job) {
  if (source.size() < 2) return;
  Triangle triangle(source.size(), condensed, team, share_of_job);
  const auto* metric = dynamic_cast<const PointMetric*>(&source);
  if (metric != nullptr && metric->suits_patches()) {
    by_patches(*metric, triangle, team);
  } else {
    by_columns(source, triangle, team);
  }
}

}  // namespace fasthclust
