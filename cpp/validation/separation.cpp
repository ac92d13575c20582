#include "validation/separation.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "distance/stored_matrix.hpp"
#include "distance/strips.hpp"
#include "distance/usable.hpp"
#include "support/buffer.hpp"
#include "support/prefetch.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

constexpr Index strip_rows = 64;
constexpr Index widest_tile = 512;

double sum(const double* values, Index count) {
  constexpr Index lanes = 8;
  double parts[lanes] = {};
  Index k = 0;
  for (; k + lanes <= count; k += lanes) {
    for (Index lane = 0; lane < lanes; ++lane) parts[lane] += values[k + lane];
  }
  const double total =
      ((parts[0] + parts[2]) + (parts[4] + parts[6])) + ((parts[1] + parts[3]) + (parts[5] + parts[7]));
  return std::accumulate(values + k, values + count, total);
}

// Sums of distances from the observations of a band to each subcluster.
//
// Strips of rows are taken in turn, and threads share a strip by tiles of columns, so the order of the additions
// does not depend on the threads. A pair within the band is read once and added both ways. Only tiles are sorted
// by subcluster: that gives runs of columns to sum, and still reads a stored matrix nearly in order.
class CellSums {
 public:
  CellSums(const Dissimilarities& source, const Partitions& partitions, Team& team)
      : team_(team),
        stored_(source.stored()),
        n_(source.size()),
        subclusters_(partitions.subclusters),
        tile_(source.cost() > 20 ? strip_rows : widest_tile),
        ids_(n_),
        subcluster_at_(n_) {
    const Index affordable = std::max<Index>(64 * n_, 1 << 22) / subclusters_;
    band_ = round_up(std::min(n_, affordable), tile_);
    std::iota(ids_.begin(), ids_.end(), 0);
    for (Index begin = 0; begin < n_; begin += tile_) {
      const Index end = std::min(n_, begin + tile_);
      std::stable_sort(ids_.begin() + begin, ids_.begin() + end,
                       [&](Id a, Id b) { return partitions.subcluster_of[a] < partitions.subcluster_of[b]; });
      first_run_.push_back(std::ssize(run_start_));
      for (Index place = begin; place < end; ++place) {
        subcluster_at_[place] = partitions.subcluster_of[ids_[place]];
        if (place == begin || subcluster_at_[place] != subcluster_at_[place - 1]) run_start_.push_back(place);
      }
    }
    first_run_.push_back(std::ssize(run_start_));
    run_start_.push_back(n_);
    require_memory(8.0 * static_cast<double>(subclusters_ * band_ + std::ssize(run_start_) * strip_rows));
    sums_ = Buffer<double>(subclusters_ * band_);
    run_sums_ = Buffer<double>(std::ssize(run_start_) * strip_rows);
    blocks_ = Buffer<double>(team.size() * strip_rows * tile_);
    columns_ = columns_in_strips(source, ids_, team);
  }

  Index band() const { return band_; }
  Id observation(Index place) const { return ids_[place]; }
  const double* to_subcluster(Index subcluster, Index place) const {
    return &sums_[subcluster * band_ + place - begin_];
  }

  void compute(Index begin, Index end) {
    begin_ = begin;
    team_.for_ranges(sums_.size(), 1 << 18,
                     [&](Index from, Index to, int) { std::fill(sums_.begin() + from, sums_.begin() + to, 0.0); });
    const Index end_tile = ceil_div(end, tile_);
    const auto width = static_cast<double>(end - begin);
    const double work = width * (static_cast<double>(n_) - width / 2);
    double done = 0;
    for (Index strip = 0; strip < n_; strip += strip_rows) {
      const Index rows = std::min(strip_rows, n_ - strip);
      const bool inside = strip >= begin && strip < end;
      const Index first = inside ? strip : begin;
      const Index first_tile = first / tile_;
      team_.for_each(end_tile - first_tile, [&](Index task, int thread) {
        add_tile(strip, rows, first_tile + task, first, inside, &blocks_[thread * strip_rows * tile_]);
      });
      if (inside) add_runs(strip, rows, first_run_[first_tile], first_run_[end_tile]);
      done += static_cast<double>(rows * (end - first));
      team_.report((static_cast<double>(begin) + width * done / work) / static_cast<double>(n_));
    }
  }

 private:
  // Right of the diagonal, a tile's row is one stretch of the matrix, but too short and shuffled for the hardware
  // to fetch ahead.
  template <class T>
  void read_stored(const T* values, Index strip, Index rows, Index begin, Index width, double* block) const {
    for (Index r = 0; r < rows; ++r) {
      const Index row = stored_->row_offset(ids_[strip + r]);
      const Index next = stored_->row_offset(ids_[strip + std::min(r + 2, rows - 1)]) + begin;
      for (Index c = 0; c < width; ++c) {
        if (c % 8 == 0) prefetch(values + (next + c));
        block[r * tile_ + c] = values[row + ids_[begin + c]];
      }
    }
  }

  void add_tile(Index strip, Index rows, Index tile, Index first, bool both_ways, double* block) {
    const Index begin = std::max(first, tile * tile_);
    const Index width = std::min(n_, (tile + 1) * tile_) - begin;
    if (stored_ != nullptr && tile > strip / tile_) {
      std::visit([&](const auto* values) { read_stored(values, strip, rows, begin, width, block); }, stored_->values());
    } else {
      columns_->distances(std::span(ids_).subspan(strip, rows), begin, begin + width, block, tile_);
    }
    for (Index r = 0; r < rows; ++r) {
      double* distances = block + r * tile_;
      if (begin == strip) distances[r] = 0;
      require_usable(ids_[strip + r], std::span(ids_).subspan(begin, width), distances);
      double* column_sums = &sums_[subcluster_at_[strip + r] * band_ + begin - begin_];
      for (Index c = 0; c < width; ++c) column_sums[c] += distances[c];
      if (!both_ways) continue;
      // The square on the diagonal has just been added in full.
      for (Index run = first_run_[tile]; run < first_run_[tile + 1]; ++run) {
        const Index from = std::max(run_start_[run], strip + rows);
        run_sums_[run * strip_rows + r] =
            sum(distances + (from - begin), std::max<Index>(0, run_start_[run + 1] - from));
      }
    }
  }

  void add_runs(Index strip, Index rows, Index first_run, Index end_run) {
    for (Index run = first_run; run < end_run; ++run) {
      double* row_sums = &sums_[subcluster_at_[run_start_[run]] * band_ + strip - begin_];
      for (Index r = 0; r < rows; ++r) row_sums[r] += run_sums_[run * strip_rows + r];
    }
  }

  Team& team_;
  const StoredMatrix* stored_;
  Index n_;
  Index subclusters_;
  Index tile_;
  Index band_ = 0;
  Index begin_ = 0;
  std::vector<Id> ids_;  // by place
  std::vector<Id> subcluster_at_;
  std::vector<Index> run_start_;
  std::vector<Index> first_run_;  // by tile
  std::unique_ptr<Columns> columns_;
  Buffer<double> sums_;
  Buffer<double> run_sums_;
  Buffer<double> blocks_;
};

// One partition: its subclusters, listed cluster by cluster, and the size of each cluster.
struct Clusters {
  Clusters(const Partitions& partitions, Index partition)
      : of_subcluster(partitions.cluster_of + partition * partitions.subclusters) {
    for (Id subcluster = 0; subcluster < partitions.subclusters; ++subcluster) {
      if (of_subcluster[subcluster] != no_id) subclusters.push_back(subcluster);
    }
    std::ranges::stable_sort(subclusters, {}, [&](Id subcluster) { return of_subcluster[subcluster]; });
    sizes.resize(subclusters.empty() ? 0 : of_subcluster[subclusters.back()] + 1);
    for (const Id subcluster : partitions.subcluster_of) {
      if (of_subcluster[subcluster] != no_id) ++sizes[of_subcluster[subcluster]];
    }
  }

  const Id* of_subcluster;
  std::vector<Id> subclusters;
  std::vector<double> sizes;
};

// Fills in one partition's results for at most `strip_rows` places.
void compare_clusters(const CellSums& sums, const Clusters& clusters, std::span<const Id> subcluster_of, Index begin,
                      Index end, const Separation& out) {
  for (auto subcluster = clusters.subclusters.begin(); subcluster != clusters.subclusters.end();) {
    const Id cluster = clusters.of_subcluster[*subcluster];
    const double size = clusters.sizes[cluster];
    double totals[strip_rows] = {};
    for (; subcluster != clusters.subclusters.end() && clusters.of_subcluster[*subcluster] == cluster; ++subcluster) {
      const double* to_subcluster = sums.to_subcluster(*subcluster, begin);
      for (Index k = 0; k < end - begin; ++k) totals[k] += to_subcluster[k];
    }
    for (Index k = 0; k < end - begin; ++k) {
      if (totals[k] == infinity) throw std::range_error("The sums of the distances overflow. Rescale them.");
      const Id i = sums.observation(begin + k);
      if (clusters.of_subcluster[subcluster_of[i]] == cluster) {
        out.within[i] = totals[k] / std::max(size - 1, 1.0);
      } else if (totals[k] / size < out.between[i]) {
        out.between[i] = totals[k] / size;
        out.neighbor[i] = cluster;
      }
    }
  }
}

}  // namespace

void measure_separation(const Dissimilarities& dissimilarities, const Partitions& partitions, const Separation& out,
                        Team& team) {
  const Index n = dissimilarities.size();
  const Index results = partitions.count * n;
  std::fill_n(out.within, results, 0.0);
  std::fill_n(out.between, results, infinity);
  std::fill_n(out.neighbor, results, no_id);
  std::vector<Clusters> all;
  for (Index p = 0; p < partitions.count; ++p) {
    team.checkpoint();
    all.emplace_back(partitions, p);
  }
  CellSums sums(dissimilarities, partitions, team);
  for (Index begin = 0; begin < n; begin += sums.band()) {
    const Index end = std::min(n, begin + sums.band());
    sums.compute(begin, end);
    team.for_ranges(end - begin, strip_rows, [&](Index from, Index to, int) {
      for (Index p = 0; p < partitions.count; ++p) {
        team.checkpoint();
        compare_clusters(sums, all[p], partitions.subcluster_of, begin + from, begin + to,
                         {out.within + p * n, out.between + p * n, out.neighbor + p * n});
      }
    });
  }
  if (const int exponent = dissimilarities.exponent(); exponent != 0) {
    for (Index k = 0; k < results; ++k) {
      out.within[k] = std::ldexp(out.within[k], exponent);
      out.between[k] = std::ldexp(out.between[k], exponent);
    }
  }
}

}  // namespace fasthclust
