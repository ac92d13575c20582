#include "tree/row_order.hpp"

#include <algorithm>
#include <vector>

#include "support/union_find.hpp"

namespace fasthclust {

void lift_above_parts(Merges& merges) {
  UnionFind clusters(std::ssize(merges) + 1);
  std::vector<double> heights(merges.size() + 1, -infinity);
  for (Merge& merge : merges) {
    const Id a = clusters.find(merge.a);
    const Id b = clusters.find(merge.b);
    heights[b] = merge.height = std::max({merge.height, heights[a], heights[b]});
    clusters.attach(a, b);
  }
}

void require_few_close_heights(const Merges& merges) {
  constexpr Index most = 8;
  std::vector<double> heights(merges.size());
  std::ranges::transform(merges, heights.begin(), &Merge::height);
  std::ranges::sort(heights);
  Index close = 0;
  for (std::size_t m = 1; m < heights.size(); ++m) {
    if (heights[m - 1] == heights[m] || (within_rounding(heights[m - 1], heights[m]) && ++close > most)) throw Tie();
  }
}

void order_close_heights(Merges& sorted, const Dissimilarities& source, bool exact, OnTie on_tie) {
  struct Ranked {
    double key;
    Id lowest;
    Merge merge;
  };
  UnionFind clusters(source.size());  // each named by its lowest observation
  std::vector<Index> last_run(source.size(), -1);
  std::vector<Ranked> run;
  for (Index begin = 0, end = 1; begin < std::ssize(sorted); begin = end++) {
    while (end < std::ssize(sorted) && within_rounding(sorted[end - 1].height, sorted[end].height)) ++end;
    run.clear();
    for (Index m = begin; m < end; ++m) {
      const Id a = clusters.find(sorted[m].a);
      const Id b = clusters.find(sorted[m].b);
      const Id lowest = std::min(a, b);
      if (end - begin > 1) {
        const Index latest = std::max(last_run[a], last_run[b]);
        if (latest == begin || (latest >= 0 && !exact)) throw Tie();
        run.push_back({exact ? sorted[m].height : source.pair(a, b), lowest, sorted[m]});
      }
      clusters.attach(std::max(a, b), lowest);
      last_run[lowest] = begin;
    }
    // The heights stay sorted, and equal where the peers' are.
    std::ranges::sort(run, {}, [](const Ranked& r) { return std::pair(r.key, r.lowest); });
    for (Index k = 0; k < std::ssize(run); ++k) {
      const bool repeated = k > 0 && run[k].key == run[k - 1].key;
      if (repeated && on_tie == OnTie::give_up_readily) throw Tie();
      sorted[begin + k] = {run[k].merge.a, run[k].merge.b, sorted[begin + k - Index{repeated}].height};
    }
  }
}

}  // namespace fasthclust
