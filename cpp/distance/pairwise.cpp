#include "distance/pairwise.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <vector>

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

}  // namespace

void pairwise(const Dissimilarities& source, double* condensed, Team& team, double share_of_job) {
  const Index n = source.size();
  if (n < 2) return;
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
  std::atomic<Index> pairs_done = 0;
  const auto fill = [&](Index top, Index bottom, Index s, double* block) {
    const Index left = s * strip;
    const Index right = std::min(n, left + strip);
    // Across the diagonal, fewer rows at a time waste fewer pairs.
    const Index step = bottom > left ? Columns::alignment : band;
    Index pairs = 0;
    for (Index first = top; first < std::min(bottom, right - 1); first += step) {
      const Index last = std::min({first + step, bottom, right - 1});
      const Index begin = std::max(first - left, Index{0}) / Columns::alignment * Columns::alignment;
      columns[s]->distances(range(first, last), begin, right - left, block, strip);
      for (Index i = first; i < last; ++i) {
        const Index j = std::max(i + 1, left);
        std::copy_n(block + (i - first) * strip + (j - left - begin), right - j, condensed + (condensed_row(n, i) + j));
        pairs += right - j;
      }
    }
    if (share_of_job > 0) {
      team.report(share_of_job * static_cast<double>(pairs_done += pairs) / static_cast<double>(pair_count(n)));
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

}  // namespace fasthclust
