#include "spaces/partition.hpp"

#include <algorithm>

#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

constexpr Index least_to_split = 256;
constexpr Index longest_cell = 1024;
constexpr Index most_pivots = 48;
constexpr int deepest = 16;

class Partitioner {
 public:
  Partitioner(const Centroids& centroids, Team& team)
      : centroids_(centroids), team_(team), squared_distance_(kernels<SearchKernels>().squared_distance) {}

  // Deals the ids among pivots, and goes on within each share for as long as that brings centres closer together.
  void split(std::span<Id> ids, int depth, std::vector<std::span<Id>>& cells) const {
    const std::vector<Id> pivots =
        std::ssize(ids) < least_to_split || depth == deepest ? std::vector<Id>() : choose(ids);
    if (pivots.empty()) {
      const Index length = round_up(ceil_div(std::ssize(ids), ceil_div(std::ssize(ids), longest_cell)), 64);
      for (Index begin = 0; begin < std::ssize(ids); begin += length) {
        cells.push_back(ids.subspan(begin, std::min<Index>(length, std::ssize(ids) - begin)));
      }
      return;
    }
    std::vector<std::uint8_t> nearest(ids.size());
    team_.for_ranges(std::ssize(ids), 64, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) {
        double least = infinity;
        for (std::size_t p = 0; p < pivots.size(); ++p) {
          const double value = square(ids[i], pivots[p]);
          nearest[i] = value < least ? static_cast<std::uint8_t>(p) : nearest[i];
          least = std::min(least, value);
        }
      }
    });
    std::vector<std::vector<Id>> shares(pivots.size());
    for (std::size_t i = 0; i < ids.size(); ++i) shares[nearest[i]].push_back(ids[i]);
    for (const std::vector<Id>& share : shares) {
      std::ranges::copy(share, ids.begin());
      if (!share.empty()) split(ids.first(share.size()), depth + 1, cells);
      ids = ids.subspan(share.size());
    }
  }

 private:
  double square(Id a, Id b) const {
    return squared_distance_(centroids_.center(a), centroids_.center(b), centroids_.features());
  }

  // Farthest-first pivots (Gonzalez 1985) from a sample. One is kept if it is much nearer to some other members of
  // the sample than the earlier pivots were. There are none unless that happens to a good part of the sample.
  std::vector<Id> choose(std::span<const Id> ids) const {
    const Index attempts = std::min<Index>(most_pivots, std::ssize(ids) / 48);
    std::vector<Id> sample(attempts * 8);
    for (Index s = 0; s < std::ssize(sample); ++s) sample[s] = ids[s * std::ssize(ids) / std::ssize(sample)];
    std::vector<Id> pivots{sample[sample.size() / 2]};
    std::vector<double> gaps(sample.size());
    std::ranges::transform(sample, gaps.begin(), [&](Id x) { return square(x, pivots[0]); });
    Index helped = 0;
    for (Index attempt = 1; attempt < attempts; ++attempt) {
      team_.checkpoint();
      const Id pivot = sample[std::ranges::max_element(gaps) - gaps.begin()];
      Index closer = -1;  // not counting the pivot itself
      for (std::size_t s = 0; s < sample.size(); ++s) {
        const double gap = square(sample[s], pivot);
        closer += Index{gap < 0.4 * gaps[s]};
        gaps[s] = std::min(gaps[s], gap);
      }
      if (closer > 0) pivots.push_back(pivot);
      helped += std::max<Index>(closer, 0);
    }
    return 8 * helped >= std::ssize(sample) ? pivots : std::vector<Id>();
  }

  const Centroids& centroids_;
  Team& team_;
  double (*squared_distance_)(const double*, const double*, Index);
};

}  // namespace

std::vector<std::span<Id>> partition_into_cells(const Centroids& centroids, std::span<Id> ids, Team& team) {
  std::vector<std::span<Id>> cells;
  Partitioner(centroids, team).split(ids, 0, cells);
  return cells;
}

}  // namespace fasthclust
