#include "spaces/cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/dispatch.hpp"
#include "spaces/partition.hpp"

namespace fasthclust {
namespace {

constexpr Index strip = CellView::strip;
constexpr float absent = std::numeric_limits<float>::quiet_NaN();

// Scaled lengths stay below these, so that no product overflows.
constexpr double longest_point = 0x1p36;
constexpr double longest_query = 0x1p62;

// Covers underflow in the products.
constexpr double tiny = 0x1p-80;

// A float at least as large, with room for the rounding of two more operations.
float round_upwards(double value) {
  if (value > 0x1p100) return std::numeric_limits<float>::infinity();
  return static_cast<float>(std::max(value + std::abs(value) * 0x1p-21, -0x1p100));
}

}  // namespace

// Takes some probes through one cell after another.
class Cells::Scan {
 public:
  Scan(const Cells& index, Index most) : index_(index), points_(most * index.features_) {
    members_.reserve(most);
    queries_.reserve(most);
  }

  void add(const Cell& cell, Probe& probe) {
    if (cell.group == probe.group || cell.greatest_term == -infinity) return;
    const double square = index_.square_from(cell.middle.data(), probe.id);
    const double length = std::sqrt(square);
    const double gap = std::max(0.0, length * (1 - 0x1p-36) - cell.radius);
    if (gap * gap > probe.reach.base + probe.reach.slope * cell.greatest_term) return;
    if (length * cell.scale > longest_query) {  // From so far away, the cell is a point.
      for (Index place = cell.begin; place < cell.end; ++place) {
        const Id x = index_.ids_[place];
        if (x != no_id && index_.groups_[place] != probe.group) probe.offer(probe, x, gap * gap);
      }
      return;
    }
    cell_ = &cell;
    float* point = points_.data() + std::ssize(members_) * index_.features_;
    index_.kernels_.recenter(cell.middle.data(), index_.centroids_.center(probe.id), index_.features_, 2 * cell.scale,
                             point);
    const double error =
        index_.error_share_ * length * std::min(length, 2 * cell.radius) + index_.fine_error_share_ * square;
    members_.push_back({&probe, (square - error) * cell.scale * cell.scale - tiny});
    queries_.push_back({point, 0, 0, probe.group});
    set_threshold(std::ssize(members_) - 1);
  }

  void run() {
    if (members_.empty()) return;
    const Index begin = cell_->begin;
    const CellView view{&index_.points_[begin * index_.features_],
                        &index_.norms_[begin],
                        &index_.terms_[begin],
                        &index_.groups_[begin],
                        cell_->end - begin,
                        index_.features_};
    unscale_ = 1 / (cell_->scale * cell_->scale);
    index_.kernels_.filter_cell(view, queries_.data(), std::ssize(queries_), hit, this);
    members_.clear();
    queries_.clear();
    index_.team_.checkpoint();
  }

 private:
  struct Member {
    Probe* probe;
    double norm;
  };

  void set_threshold(Index query) {
    const Reach& reach = members_[query].probe->reach;
    const double scale = cell_->scale * cell_->scale;
    // The rounded terms leave room for the rounding of the slope.
    const double slope = index_.centroids_.terms_are_squares() ? reach.slope : reach.slope * scale;
    const bool boundless = slope > 0x1p100;
    queries_[query].slope = boundless ? 0 : static_cast<float>(slope);
    queries_[query].threshold = round_upwards(boundless ? infinity : reach.base * scale - members_[query].norm);
  }

  static void hit(void* state, Index query, Index column, float value) {
    Scan& scan = *static_cast<Scan*>(state);
    const auto [probe, norm] = scan.members_[query];
    probe->offer(*probe, scan.index_.ids_[scan.cell_->begin + column], (value + norm) * scan.unscale_);
    scan.set_threshold(query);
  }

  const Cells& index_;
  const Cell* cell_ = nullptr;
  double unscale_ = 1;
  Buffer<float> points_;
  std::vector<Member> members_;
  std::vector<CellQuery> queries_;
};

Cells::Cells(const Centroids& centroids, Team& team)
    : centroids_(centroids),
      team_(team),
      kernels_(kernels<SearchKernels>()),
      features_(centroids.features()),
      error_share_(1.01 * 0x1p-24 * static_cast<double>(2 * features_ + 16)),
      fine_error_share_(error_share_ * 0x1p-29),
      places_(centroids.count()),
      homes_(centroids.count()) {
  std::vector<Id> all(centroids.count());
  std::iota(all.begin(), all.end(), 0);
  build(std::move(all));
}

double Cells::square_from(const double* middle, Id x) const {
  return kernels_.squared_distance(centroids_.center(x), middle, features_);
}

void Cells::build(std::vector<Id> live) {
  live_ = built_with_ = std::ssize(live);
  const std::vector<std::span<Id>> runs = partition_into_cells(centroids_, live, team_);
  cells_.assign(runs.size(), {});
  Index places = 0;
  for (std::size_t c = 0; c < runs.size(); ++c) {
    cells_[c].begin = places;
    cells_[c].end = places += round_up(std::ssize(runs[c]), strip);
  }
  ids_.assign(places, no_id);
  groups_.assign(places, no_id);
  norms_.assign(places, absent);
  terms_.assign(places, 0);
  if (points_.size() < places * features_) points_ = Buffer<float>(places * features_);
  team_.for_each(std::ssize(cells_), [&](Index c, int) {
    for (const Id x : runs[c]) homes_[x] = static_cast<Id>(c);
    pack(cells_[c], runs[c]);
  });
}

// The middle is the mean of the members around a typical one, so that outliers do not drag it away.
void Cells::pack(Cell& cell, std::span<const Id> members) {
  const Index count = std::ssize(members);
  const auto sample = [&](Index third, Index k) { return centroids_.center(members[count * third / 3])[k]; };
  std::vector<double> typical(features_);
  for (Index k = 0; k < features_; ++k) {
    typical[k] = std::clamp(sample(0, k), std::min(sample(1, k), sample(2, k)), std::max(sample(1, k), sample(2, k)));
  }
  std::vector<double> squares(count);
  std::ranges::transform(members, squares.begin(), [&](Id x) { return square_from(typical.data(), x); });
  std::vector<double> ranked = squares;
  std::ranges::nth_element(ranked, ranked.begin() + count / 2);
  cell.middle.assign(features_, 0);
  double near_count = 0;
  for (Index i = 0; i < count; ++i) {
    if (squares[i] > 16 * ranked[count / 2]) continue;
    const double* center = centroids_.center(members[i]);
    for (Index k = 0; k < features_; ++k) cell.middle[k] += center[k] - typical[k];
    ++near_count;
  }
  for (Index k = 0; k < features_; ++k) cell.middle[k] = typical[k] + cell.middle[k] / near_count;

  const int exponent = std::ilogb(std::max(std::ranges::max(squares), 0x1p-900)) / 2;
  cell.scale = std::ldexp(1.0, 8 - exponent);
  std::fill_n(&points_[(cell.end - strip) * features_], strip * features_, 0.0F);
  for (Index i = 0; i < count; ++i) write_point(cell, cell.begin + i, members[i]);
}

// Fails for a centre that has moved too far for the cell's scale.
bool Cells::write_point(Cell& cell, Index place, Id x) {
  const double square = square_from(cell.middle.data(), x);
  const double scaled_square = square * cell.scale * cell.scale;
  if (scaled_square > longest_point * longest_point) return false;
  cell.radius = std::max(cell.radius, std::sqrt(square) * (1 + 0x1p-36));
  cell.greatest_term = std::max(cell.greatest_term, centroids_.term(x));
  places_[x] = static_cast<Id>(place);
  ids_[place] = groups_[place] = x;
  norms_[place] = static_cast<float>(scaled_square * (1 - error_share_));
  terms_[place] = round_upwards(centroids_.term(x) * (centroids_.terms_are_squares() ? cell.scale * cell.scale : 1));
  float* column = &points_[(place - place % strip) * features_ + place % strip];
  const double* center = centroids_.center(x);
  for (Index k = 0; k < features_; ++k) {
    column[k * strip] = static_cast<float>((center[k] - cell.middle[k]) * cell.scale);
  }
  return true;
}

void Cells::follow(std::span<const Merge> merges) {
  for (const Merge& merge : merges) {
    ids_[places_[merge.a]] = no_id;
    norms_[places_[merge.a]] = absent;
  }
  live_ -= std::ssize(merges);
  if (10 * live_ < 7 * built_with_) {
    std::vector<Id> live = std::move(ids_);
    std::erase(live, no_id);
    build(std::move(live));
    return;
  }
  for (const Merge& merge : merges) {
    Cell& cell = cells_[homes_[merge.b]];
    if (write_point(cell, places_[merge.b], merge.b)) continue;
    std::vector<Id> members(ids_.begin() + cell.begin, ids_.begin() + cell.end);
    std::erase(members, no_id);
    std::fill(ids_.begin() + cell.begin, ids_.begin() + cell.end, no_id);
    std::fill(norms_.begin() + cell.begin, norms_.begin() + cell.end, absent);
    cell.radius = 0;
    pack(cell, members);
  }
}

void Cells::regroup(std::span<const Id> groups) {
  for (Cell& cell : cells_) {
    cell.group = groups[ids_[cell.begin]];
    for (Index place = cell.begin; place < cell.end && ids_[place] != no_id; ++place) {
      groups_[place] = groups[ids_[place]];
      if (groups_[place] != cell.group) cell.group = no_id;
    }
  }
}

int Cells::useful_parts() const {
  constexpr Index floats_per_part = 1 << 17;
  return static_cast<int>(std::clamp<Index>(live_ * features_ / floats_per_part, 1, team_.size()));
}

// Each probe sees its own cell first, which usually cuts its reach to nearly what it will end as.
void Cells::search(std::span<Probe* const> probes, int part, int parts) const {
  Scan scan(*this, std::ssize(probes));
  for (std::size_t p = 0; p < probes.size(); ++p) {
    const Id home = homes_[probes[p]->id];
    scan.add(cells_[home], *probes[p]);
    if (p + 1 == probes.size() || homes_[probes[p + 1]->id] != home) scan.run();
  }
  for (Index c = part; c < std::ssize(cells_); c += parts) {
    for (Probe* probe : probes) {
      if (homes_[probe->id] != c) scan.add(cells_[c], *probe);
    }
    scan.run();
  }
}

}  // namespace fasthclust
