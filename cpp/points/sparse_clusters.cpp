#include "points/sparse_clusters.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"

namespace fasthclust {
namespace {

constexpr Index tile_size = InvertedIndex::most_rows;
constexpr Index clusters_per_merge_between_builds = 24;

// Unit rows whose product is this near to 1 are equal but for rounding.
constexpr double least_angle = 0x1p-50;

// A squared distance that is less than this share of the squared lengths has lost too many digits.
constexpr double least_uncancelled = 0x1p-8;

double squared_length(const SparseView& row) {
  return std::inner_product(row.values.begin(), row.values.end(), row.values.begin(), 0.0);
}

double angle(double product, double offset, double other_offset) { return 1 - (product - offset * other_offset); }

double ward_cost(double size, double other_size, double square) {
  return 2 * size * other_size / (size + other_size) * square;
}

}  // namespace

SparseClusters::SparseClusters(const SparseEmbedding& points, Update rule, Team& team)
    : rule_(rule),
      team_(team),
      features_(points.rows.features),
      means_(points.rows),
      sizes_(points.rows.size(), 1),
      tails_(points.offsets.begin(), points.offsets.end()),
      positions_(size()),
      slots_(size()) {
  tails_.resize(size());
  for (Id x = 0; rule == Update::ward && x < size(); ++x) tails_[x] = squared_length(means_[x]);
  std::iota(slots_.begin(), slots_.end(), 0);
  build_index();
}

void SparseClusters::build_index() {
  std::erase_if(slots_, [this](Id x) { return !is_live(x); });
  const Index live = std::ssize(slots_);
  indexed_sizes_.resize(live);
  indexed_tails_.resize(live);
  products_.resize(live);
  penalties_.assign(live, 0);
  for (Id position = 0; position < live; ++position) {
    positions_[slots_[position]] = position;
    indexed_sizes_[position] = sizes_[slots_[position]];
    indexed_tails_[position] = tails_[slots_[position]];
  }
  tiles_.resize(ceil_div(live, tile_size));
  nearest_in_tiles_.resize(tiles_.size());
  team_.for_ranges(live, tile_size, [&](Index begin, Index end, int) {
    tiles_[begin / tile_size] =
        InvertedIndex(end - begin, features_, [&](Index position) { return means_[slots_[begin + position]]; });
  });
  since_.clear();
}

double SparseClusters::cost(Id x, Id y, double product) const {
  if (rule_ != Update::ward) {
    const double distance = angle(product, tails_[x], tails_[y]);
    return distance < least_angle ? 0 : distance;
  }
  const double square = tails_[x] + tails_[y] - 2 * product;
  const bool has_digits = square >= least_uncancelled * (tails_[x] + tails_[y]);
  return ward_cost(sizes_[x], sizes_[y], has_digits ? square : squared_distance(means_[x], means_[y]));
}

// Among the clusters that are still as they were indexed.
Neighbor SparseClusters::search_tile(Id x, Index tile) {
  const Index begin = tile * tile_size;
  const Index count = std::min(tile_size, std::ssize(slots_) - begin);
  double* products = &products_[begin];
  std::fill_n(products, count, 0.0);
  tiles_[tile].add_shared(means_[x], products, std::multiplies{});

  // A lower bound on each cost, in a loop that vectorises.
  std::array<double, tile_size> bounds;  // NOLINT(cppcoreguidelines-pro-type-member-init): written before it is read
  const double* sizes = &indexed_sizes_[begin];
  const double* tails = &indexed_tails_[begin];
  const double size = sizes_[x];
  const double tail = tails_[x];
  const double* penalties = &penalties_[begin];
  if (rule_ == Update::ward) {
    for (Index k = 0; k < count; ++k) {
      bounds[k] = ward_cost(size, sizes[k], (tail + tails[k]) * (1 - 0x1p-44) - 2 * products[k]) + penalties[k];
    }
  } else {
    for (Index k = 0; k < count; ++k) bounds[k] = angle(products[k], tail, tails[k]) + penalties[k];
  }
  if (positions_[x] / tile_size == tile) bounds[positions_[x] - begin] = infinity;

  const Least least = kernels<RowKernels>().least(bounds.data(), nullptr, 0, count);
  if (least.value == infinity) return {};
  const auto measured = [&](Index k) { return Neighbor{slots_[begin + k], cost(x, slots_[begin + k], products[k])}; };
  Neighbor best = measured(least.position);
  // Where digits have cancelled, the least bound need not be the least cost.
  if (best.distance == 0 || best.distance > least.value * (1 + 0x1p-36)) {
    for (Index k = 0; k < count; ++k) {
      if (bounds[k] < best.distance + (rule_ == Update::ward ? 0 : least_angle)) best = std::min(best, measured(k));
    }
  }
  return best;
}

Neighbor SparseClusters::nearest(Id x) {
  const Index tiles = std::ssize(tiles_);
  const auto shares = static_cast<int>(std::min<Index>(tiles, team_.size()));
  team_.for_each_share(shares, [this, x, tiles, shares](int share) {
    for (Index tile = share * tiles / shares; tile < (share + 1) * tiles / shares; ++tile) {
      team_.checkpoint();
      nearest_in_tiles_[tile] = search_tile(x, tile);
    }
  });
  Neighbor best = *std::min_element(nearest_in_tiles_.begin(), nearest_in_tiles_.end());
  for (const Merged& merged : since_)
    products_[merged.kept] += merged.share * (products_[merged.gone] - products_[merged.kept]);
  for (const Merged& merged : since_) {
    const Id y = slots_[merged.kept];
    if (y != x && is_live(y)) best = std::min(best, Neighbor{y, cost(x, y, products_[merged.kept])});
  }
  return best;
}

void SparseClusters::merge(Id gone, Id kept, double /*height*/) {
  const double share = rule_ == Update::weighted ? 0.5 : sizes_[gone] / (sizes_[gone] + sizes_[kept]);
  means_.merge(kept, gone, share);
  tails_[kept] =
      rule_ == Update::ward ? squared_length(means_[kept]) : tails_[kept] + share * (tails_[gone] - tails_[kept]);
  sizes_[kept] += std::exchange(sizes_[gone], 0);
  penalties_[positions_[kept]] = penalties_[positions_[gone]] = infinity;
  since_.push_back({positions_[kept], positions_[gone], share});
  if (std::ssize(since_) > 64 + std::ssize(slots_) / clusters_per_merge_between_builds) build_index();
  const double left = 1 - static_cast<double>(++merges_) / static_cast<double>(size());
  team_.report(1 - left * left);
}

}  // namespace fasthclust
