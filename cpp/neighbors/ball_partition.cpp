#include "neighbors/ball_partition.hpp"

#include <algorithm>

#include "neighbors/center_sample.hpp"
#include "neighbors/codes.hpp"
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

// Each query tests each ball, so there must not be too many.
constexpr Index most_balls = 256;
constexpr Index least_members = 48;
constexpr Index most_pivots = 64;
constexpr int deepest = 24;

// Neighbours are unresolved within so many times what rounding a centre to bytes loses.
constexpr double unresolved = 8;

// Squared distances from a pivot, as shares of its own from the middle. They were chosen by trial.
constexpr double resolving_reach = 0.1;
constexpr double widest_island = 0.4;

struct Pivot {
  const double* center;
  double reach;  // squared
};

// How far a ball around a member of the sample should reach: over an island that a gap parts from the rest, or over
// a crowd that is too tight to be resolved from the middle. Otherwise 0.
double reach_of(const std::vector<double>& squares, const Code& code) {
  const double from_middle = code.length * code.length;
  const auto within = [&](double limit) { return std::ranges::count_if(squares, [=](double s) { return s < limit; }); };
  double width = 0;
  for (const double square : squares) width = square < widest_island * from_middle ? std::max(width, square) : width;
  if (within(1.01 * width) > 2 && within(3 * width) == within(1.01 * width)) return 2 * width;
  return within(std::min(std::pow(unresolved * code.angle, 2), resolving_reach / 2) * from_middle) > 1
             ? resolving_reach * from_middle
             : 0;
}

std::vector<Pivot> choose_pivots(const CenterSample& sample) {
  Encoder encoder(sample.features());
  std::vector<bool> covered(sample.count());
  std::vector<Pivot> pivots;
  Index patience = sample.count() / 8;
  // A prime stride spreads the first tries over data that comes sorted.
  constexpr Index stride = 7919;
  for (Index step = 0; step < sample.count() && patience > 0 && std::ssize(pivots) < most_pivots; ++step) {
    const Index s = step * stride % sample.count();
    if (covered[s]) continue;
    const std::vector<double> squares = sample.squares_from(sample[s]);
    const double reach = reach_of(squares, encoder.encode(sample[s], sample.middle(), 0));
    if (reach == 0) {
      --patience;
      continue;
    }
    pivots.push_back({sample[s], reach});
    for (Index t = 0; t < sample.count(); ++t) covered[t] = covered[t] || squares[t] < reach;
  }
  return pivots;
}

struct Partitioner {
  const Centroids& centroids;
  Team& team;
  Index least;
  std::vector<std::span<Id>> balls;

  // The first pivot that reaches each cluster. Those that none reaches have the number of pivots.
  std::vector<std::size_t> assign(std::span<const Id> ids, std::span<const Pivot> pivots) const {
    const Index features = centroids.features();
    const auto squared_distance = kernels<ByteKernels>().squared_distance;
    std::vector<std::size_t> owners(ids.size());
    team.for_ranges(std::ssize(ids), ceil_div(1 << 15, features), [&](Index begin, Index end, int) {
      std::vector<double> center(features);
      for (Index i = begin; i < end; ++i) {
        centroids.write_center(ids[i], center.data());
        const auto reaches = [&](const Pivot& p) {
          return squared_distance(center.data(), p.center, features) < p.reach;
        };
        owners[i] = std::ranges::find_if(pivots, reaches) - pivots.begin();
      }
    });
    return owners;
  }

  // The clusters of each pivot that has enough, and last the rest.
  std::vector<std::vector<Id>> shares_of(std::span<const Id> ids) const {
    const CenterSample sample(centroids, ids);
    const std::vector<Pivot> pivots = choose_pivots(sample);
    if (pivots.empty()) return {};
    const std::vector<std::size_t> owners = assign(ids, pivots);
    std::vector<Index> sizes(pivots.size() + 1);
    for (const std::size_t owner : owners) ++sizes[owner];
    std::vector<std::vector<Id>> shares(sizes.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      shares[sizes[owners[i]] < least ? pivots.size() : owners[i]].push_back(ids[i]);
    }
    std::erase_if(shares, [](const std::vector<Id>& share) { return share.empty(); });
    return shares;
  }

  void split(std::span<Id> ids, int depth) {
    team.checkpoint();
    const auto shares =
        std::ssize(ids) < 3 * least || depth == deepest ? std::vector<std::vector<Id>>() : shares_of(ids);
    if (shares.size() < 2) {
      balls.push_back(ids);
      return;
    }
    for (const std::vector<Id>& share : shares) {
      std::ranges::copy(share, ids.begin());
      split(ids.first(share.size()), depth + 1);
      ids = ids.subspan(share.size());
    }
  }
};

}  // namespace

std::vector<std::span<Id>> partition_into_balls(const Centroids& centroids, std::span<Id> ids, Team& team) {
  Partitioner partitioner{centroids, team, std::max(least_members, std::ssize(ids) / most_balls), {}};
  partitioner.split(ids, 0);
  return std::move(partitioner.balls);
}

}  // namespace fasthclust
