#include "spaces/members.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "formulas/fold.hpp"
#include "support/union_find.hpp"

namespace fasthclust {

Members::Members(const Reader& reader, Update rule)
    : reader_(reader), rule_(rule), next_(reader.size(), no_id), weights_(reader.size(), 1), sizes_(reader.size(), 1) {}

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
      reader_.prepare(values.data(), count, values.data());
      for (Index k = 0; k < count; ++k) result = folded<Kind>(result, values[k], weights[k]);
      count = 0;
    };
    for (Id i = a; i != no_id; i = next_[i]) {
      for (Id j = b; j != no_id; j = next_[j]) {
        values[count] = reader_.source().pair(i, j);
        weights[count] = weights_[i] * weights_[j];
        if (++count == batch) flush();
      }
    }
    flush();
    return result;
  });
}

void Members::merge(Id gone, Id kept) {
  const double share = share_of(rule_, sizes_[gone], sizes_[kept]);
  const double own_share = share_of(rule_, sizes_[kept], sizes_[gone]);
  sizes_[kept] += std::exchange(sizes_[gone], 0);
  const bool weighs = rule_ != Update::complete;
  for (Id i = kept; weighs && i != no_id; i = next_[i]) weights_[i] *= own_share;
  Id last = gone;
  for (Id i = gone; i != no_id; last = i, i = next_[i]) weights_[i] *= weighs ? share : 1;
  next_[last] = std::exchange(next_[kept], gone);
}

void Members::replay(const Merges& merges, const Team& team) {
  UnionFind heirs(count());
  for (const Merge& step : merges) {
    team.checkpoint();
    Id gone = heirs.find(step.a);
    Id kept = heirs.find(step.b);
    if (sizes_[gone] > sizes_[kept]) std::swap(gone, kept);
    if (step.height == 0) {
      sizes_[kept] += std::exchange(sizes_[gone], 0);
    } else {
      merge(gone, kept);
    }
    heirs.attach(gone, kept);
  }
}

}  // namespace fasthclust
