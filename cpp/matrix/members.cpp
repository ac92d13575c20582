#include "matrix/members.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "formulas/fold.hpp"
#include "support/union_find.hpp"

namespace fasthclust {

Members::Members(const CheckedView& view, Update rule, const Merges& merges, bool zero_joins_copies)
    : view_(view), rule_(rule), next_(view.size(), no_id), weights_(view.size(), 1), sizes_(view.size(), 1) {
  struct Split {
    Id gone;
    Id kept;
    double gone_share;
    double kept_share;
  };
  std::vector<Split> splits;
  UnionFind heirs(count());
  for (const Merge& step : merges) {
    Id gone = heirs.find(step.a);
    Id kept = heirs.find(step.b);
    if (sizes_[gone] > sizes_[kept]) std::swap(gone, kept);
    if (step.height != 0 || !zero_joins_copies) {
      const double p = sizes_[gone];
      const double q = sizes_[kept];
      splits.push_back({gone, kept, share_of(rule_, p, q), share_of(rule_, q, p)});
      Id last = gone;
      while (next_[last] != no_id) last = next_[last];
      next_[last] = std::exchange(next_[kept], gone);
    }
    sizes_[kept] += std::exchange(sizes_[gone], 0);
    heirs.attach(gone, kept);
  }
  // From the top down, a weight is touched once for each merge, and not once for each member.
  for (auto split = splits.rbegin(); rule_ != Update::complete && split != splits.rend(); ++split) {
    weights_[split->gone] = weights_[split->kept] * split->gone_share;
    weights_[split->kept] *= split->kept_share;
  }
}

double Members::distance(Id a, Id b, double /*limit*/) const {
  if (a > b) std::swap(a, b);
  return with_fold(rule_, [&]<Fold Kind> {
    // Reading a batch of pairs before using any lets their cache misses overlap.
    constexpr Index batch = 16;
    std::array<double, batch> values{};
    std::array<double, batch> weights{};
    Index count = 0;
    double result = 0;
    const auto flush = [&] {
      view_.prepare(values.data(), count, values.data());
      for (Index k = 0; k < count; ++k) result = folded<Kind>(result, values[k], weights[k]);
      count = 0;
    };
    for (Id i = a; i != no_id; i = next_[i]) {
      for (Id j = b; j != no_id; j = next_[j]) {
        values[count] = view_.source().pair(i, j);
        weights[count] = weights_[i] * weights_[j];
        if (++count == batch) flush();
      }
    }
    flush();
    return result;
  });
}

}  // namespace fasthclust
