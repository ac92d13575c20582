#include "tree/cluster_distances.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "distance/strips.hpp"

namespace fasthclust {
namespace {

double squared_distance(const double* x, const double* y, Index features) {
  return std::transform_reduce(x, x + features, y, 0.0, std::plus{},
                               [](double a, double b) { return (a - b) * (a - b); });
}

}  // namespace

double finite_distance(const Dissimilarities& source, Id i, Id j) {
  const double distance = std::ldexp(source.pair(i, j), source.exponent());
  if (!std::isfinite(distance)) throw BadPair(i, j, distance);
  return distance;
}

ClusterDistances::ClusterDistances(const Dissimilarities& source, std::span<const std::vector<Id>> clusters, Team& team)
    : source_(source), clusters_(clusters), starts_{0} {
  if (const auto embedding = source.embedding(); embedding && embedding->form == Embedding::Form::half) {
    unit_rows_ = *embedding;
    find_centroids(team);
    return;
  }
  for (const auto& cluster : clusters) {
    members_.insert(members_.end(), cluster.begin(), cluster.end());
    starts_.push_back(std::ssize(members_));
  }
  columns_ = columns_in_strips(source, members_, team);
}

void ClusterDistances::find_centroids(Team& team) {
  const Index features = unit_rows_.features;
  centroids_.resize(clusters_.size() * features);
  spreads_.resize(clusters_.size());
  team.for_each(std::ssize(clusters_), [&](Index cluster, int) {
    double* centroid = &centroids_[cluster * features];
    const auto& members = clusters_[cluster];
    std::vector<double> written(features);
    const auto point = [&](Id i) {
      unit_rows_.write_point(i, written.data());
      return written.data();
    };
    for (const Id i : members) std::transform(centroid, centroid + features, point(i), centroid, std::plus{});
    for (Index f = 0; f < features; ++f) centroid[f] /= static_cast<double>(members.size());
    for (const Id i : members) spreads_[cluster] += squared_distance(point(i), centroid, features);
  });
}

void ClusterDistances::sum_by_centroids(std::span<const Id> rows, Index first, Index last, double* out,
                                        const Team& team) const {
  const Index features = unit_rows_.features;
  std::vector<double> points(rows.size() * features);
  for (Index r = 0; r < std::ssize(rows); ++r) unit_rows_.write_point(rows[r], &points[r * features]);
  for (Index cluster = first; cluster < last; ++cluster) {
    team.checkpoint();
    const auto size = static_cast<double>(clusters_[cluster].size());
    for (Index r = 0; r < std::ssize(rows); ++r) {
      const double square = squared_distance(&points[r * features], &centroids_[cluster * features], features);
      out[r * (last - first) + cluster - first] = (size * square + spreads_[cluster]) / 2;
    }
  }
}

void ClusterDistances::sum_by_pairs(std::span<const Id> rows, Index first, Index last, double* out,
                                    const Team& team) const {
  const Index tile = source_.cost() > 100 ? Columns::alignment : 256;
  std::vector<double> block(rows.size() * tile);
  Index cluster = first;
  for (Index edge = starts_[first] / Columns::alignment * Columns::alignment; edge < starts_[last]; edge += tile) {
    team.checkpoint();
    const Index end = std::min(edge + tile, starts_[last]);
    columns_->distances(rows, edge, end, block.data(), tile);
    for (Index from = std::max(edge, starts_[first]); from < end;) {
      while (starts_[cluster + 1] <= from) ++cluster;
      const Index to = std::min(end, starts_[cluster + 1]);
      for (Index r = 0; r < std::ssize(rows); ++r) {
        double* distances = block.data() + r * tile;
        const auto self = std::lower_bound(members_.begin() + from, members_.begin() + to, rows[r]) - members_.begin();
        if (self < to && members_[self] == rows[r]) distances[self - edge] = 0;
        out[r * (last - first) + cluster - first] += std::reduce(distances + (from - edge), distances + (to - edge));
      }
      from = to;
    }
  }
}

std::vector<double> ClusterDistances::sums(std::span<const Id> rows, Index first, Index last, const Team& team) const {
  const Index count = last - first;
  std::vector<double> sums(rows.size() * count);
  if (columns_) {
    sum_by_pairs(rows, first, last, sums.data(), team);
  } else {
    sum_by_centroids(rows, first, last, sums.data(), team);
  }
  const int exponent = source_.exponent();
  for (Index k = 0; k < std::ssize(sums); ++k) {
    if (exponent != 0) sums[k] = std::ldexp(sums[k], exponent);
    if (std::isfinite(sums[k])) continue;
    for (const Id member : clusters_[first + k % count]) {
      if (member != rows[k / count]) finite_distance(source_, rows[k / count], member);
    }
    throw std::range_error("The sums of the distances overflow. Rescale them.");
  }
  return sums;
}

std::vector<double> ClusterDistances::means_within(Team& team) const {
  std::vector<Id> all(clusters_.size());
  std::iota(all.begin(), all.end(), 0);
  return means_within(all, team);
}

std::vector<double> ClusterDistances::means_within(std::span<const Id> wanted, Team& team) const {
  std::vector<std::pair<Id, std::span<const Id>>> strips;
  for (const Id cluster : wanted) {
    const std::span members(clusters_[cluster]);
    for (Index begin = 0; begin < std::ssize(members) && members.size() > 1; begin += strip_rows) {
      strips.emplace_back(cluster, members.subspan(begin, std::min(strip_rows, std::ssize(members) - begin)));
    }
  }
  std::vector<double> means(source_.size());
  team.for_each(std::ssize(strips), [&](Index task, int) {
    const auto [cluster, rows] = strips[task];
    const auto totals = sums(rows, cluster, cluster + 1, team);
    const auto others = static_cast<double>(clusters_[cluster].size() - 1);
    for (std::size_t r = 0; r < rows.size(); ++r) means[rows[r]] = totals[r] / others;
    team.report(static_cast<double>(task) / static_cast<double>(strips.size()));
  });
  return means;
}

}  // namespace fasthclust
