#include "algorithms/districts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/chain.hpp"
#include "distance/stored_matrix.hpp"
#include "distance/subset.hpp"
#include "matrix/row_pool.hpp"
#include "simd/dispatch.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

// An observation lies in the cell of its nearest landmark, and links that to the cell of the second nearest.
struct Link {
  Id cell;
  Id next_cell;
};

std::vector<Link> find_links(const CheckedView& view, std::span<const Id> landmarks, Team& team) {
  constexpr Index band = 32;
  const auto& kernel = kernels<RowKernels>();
  const Index count = std::ssize(landmarks);
  const auto columns = view.source().columns(landmarks);
  std::vector<Id> ids(view.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<Link> links(ids.size());
  Buffer<double> scratch(team.size() * band * count);
  team.for_ranges(std::ssize(ids), band, [&](Index begin, Index end, int thread) {
    double* values = &scratch[thread * band * count];
    columns->distances(std::span(ids).subspan(begin, end - begin), 0, count, values, count);
    for (Index k = begin; k < end; ++k, values += count) {
      const auto own = std::ranges::lower_bound(landmarks, ids[k]);
      if (own != landmarks.end() && *own == ids[k]) values[own - landmarks.begin()] = 0;
      view.prepare(values, count, values);
      const auto take_nearest = [&] {
        const Index position = kernel.least(values, nullptr, 0, count).position;
        values[position] = infinity;
        return static_cast<Id>(position);
      };
      links[k] = {take_nearest(), take_nearest()};
    }
  });
  return links;
}

// Joining two sets of cells costs work for each pair of observations across them, and saves some for each link. So
// this is average linkage on the links per pair, down to half of what chance would give.
UnionFind join_cells(std::span<const Link> links, Index count) {
  std::vector<double> sizes(count, 1);
  for (const Link& link : links) ++sizes[link.cell];
  std::vector<double> sparsity(pair_count(count), 0);
  for (const Link& link : links) {
    const auto [low, high] = std::minmax(link.cell, link.next_cell);
    sparsity[condensed_row(count, low) + high] -= 1 / (sizes[low] * sizes[high]);
  }
  const StoredMatrix matrix(sparsity.data(), count, StoredMatrix::Layout::condensed);
  const CheckedView view = CheckedView(matrix).trusting();
  Team alone;
  RowPool pool(view, Update::average, sizes, OnTie::choose, alone);
  UnionFind cells(count);
  for (const Merge& merge : nearest_neighbor_chain(pool)) {
    if (-merge.height * std::ssize(links) > 1) cells.attach(cells.find(merge.a), cells.find(merge.b));
  }
  return cells;
}

}  // namespace

Districts::Districts(std::span<const Id> labels)
    : members_(std::ranges::max(labels) + 1), labels_(labels.begin(), labels.end()) {
  for (Id i = 0; i < std::ssize(labels); ++i) members_[labels[i]].push_back(i);
  std::erase_if(members_, [](const auto& district) { return district.empty(); });
  std::ranges::stable_sort(members_, std::greater(), [](const auto& district) { return district.size(); });
}

Districts Districts::among(std::span<const Id> ids) const {
  std::vector<Id> labels(ids.size());
  std::ranges::transform(ids, labels.begin(), [&](Id i) { return static_cast<Id>(labels_[i]); });
  return Districts(labels);
}

double Districts::inner_share() const {
  Index pairs = 0;
  for (const auto& district : members_) pairs += pair_count(std::ssize(district));
  return static_cast<double>(pairs) / static_cast<double>(pair_count(std::ssize(labels_)));
}

Districts draw_districts(const CheckedView& view, Team& team) {
  const Index n = view.size();
  const std::vector<Id> landmarks = even_sample(n, static_cast<Index>(2 * std::sqrt(n)));
  const std::vector<Link> links = find_links(view, landmarks, team);
  UnionFind cells = join_cells(links, std::ssize(landmarks));
  std::vector<Id> labels(n);
  std::ranges::transform(links, labels.begin(), [&](const Link& link) { return cells.find(link.cell); });
  return Districts(labels);
}

}  // namespace fasthclust
