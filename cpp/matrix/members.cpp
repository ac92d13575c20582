#include "matrix/members.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fasthclust {

Members::Members(Update rule, std::span<const Id> rows, std::span<const Id> copies, const Merges& merges)
    : rule_(rule), members_(rows.size()) {
  const Index n = std::ssize(rows);
  std::vector<double> sizes(n, 1);
  for (Index x = 0; x < n && !copies.empty(); ++x) sizes[x] = copies[rows[x]];
  std::vector<Id> counts(n, 1);
  std::vector<std::pair<double, double>> shares;
  for (const auto [gone, kept, height] : merges) {
    shares.emplace_back(share_of(rule, sizes[gone], sizes[kept]), share_of(rule, sizes[kept], sizes[gone]));
    sizes[kept] += std::exchange(sizes[gone], 0);
    counts[kept] += counts[gone];
  }
  for (Id x = 0; x < n; ++x) {
    if (sizes[x] > 0) ids_.push_back(x);
  }
  std::ranges::stable_sort(ids_, std::greater(), [&](Id x) { return counts[x]; });

  std::vector<Index> places(n);
  for (const Id x : ids_) {
    places[x] = starts_.back();
    starts_.push_back(starts_.back() + counts[x]);
    sizes_.push_back(sizes[x]);
  }
  // From the top down, each merge splits a range and a weight.
  std::vector<double> weights(n, 1);
  for (Index m = std::ssize(merges) - 1; m >= 0; --m) {
    const auto [gone, kept, height] = merges[m];
    places[gone] = places[kept] + (counts[kept] -= counts[gone]);
    weights[gone] = weights[kept] * shares[m].first;
    weights[kept] *= shares[m].second;
  }
  for (Index x = 0; x < n; ++x) members_[places[x]] = {rows[x], weights[x]};
}

}  // namespace fasthclust
