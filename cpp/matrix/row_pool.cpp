#include "matrix/row_pool.hpp"

#include <algorithm>
#include <numeric>

#include "distance/sparse_metrics.hpp"
#include "distance/stored_matrix.hpp"
#include "formulas/ties.hpp"
#include "simd/dispatch.hpp"
#include "support/prefetch.hpp"

namespace fasthclust {
namespace {

constexpr double live_share_at_compaction = 0.85;
constexpr Index fewest_to_compact = 64;
constexpr std::size_t most_cached_singles = 24;
constexpr Index shortest_segment = 800;
constexpr Index longest_segment = 4096;

}  // namespace

RowPool::RowPool(const CheckedView& view, Update rule, std::span<const double> sizes, Team& team)
    : view_(view),
      matrix_(view.source().stored()),
      kernels_(kernels<RowKernels>()),
      rule_(rule),
      team_(team),
      rows_(view.size()),
      members_(view.size()),
      ranks_(view.size()),
      arena_(team) {
  std::iota(members_.begin(), members_.end(), 0);
  for (Index x = 0; x < std::ssize(sizes); ++x) rows_[x].size = sizes[x];
  start_epoch();
}

// At most n / 2 merged clusters live at once, and the k-th of them is made with at most (n - k) / 0.85 positions.
double RowPool::most_bytes(Index n) {
  const auto count = static_cast<double>(n);
  return sizeof(double) * count * (0.41 * count + 256);
}

// How many of the first `ranks` members go to a segment.
Index RowPool::dealt(Index ranks, Index segment) const {
  const Index round = run_length * std::ssize(segments_);
  return ranks / round * run_length + std::clamp<Index>(ranks % round - segment * run_length, 0, run_length);
}

// The first position in a segment whose slot is x or higher.
Index RowPool::first_from(Id x, const Segment& segment) const {
  return segment.begin + dealt(ranks_[x], &segment - segments_.data());
}

template <class Body>
void RowPool::for_each_segment(const Body& body) {
  const auto shares = static_cast<int>(std::min<Index>(std::ssize(segments_), team_.size()));
  alignas(128) const auto share = [this, shares, body](int first) {
    for (Index s = first; s < std::ssize(segments_); s += shares) {
      team_.checkpoint();
      body(segments_[s]);
    }
  };
  team_.for_each_share(shares, share);
}

void RowPool::start_epoch() {
  std::erase_if(members_, [&](Id x) { return !is_live(x); });
  const Index live = std::ssize(members_);
  // As many segments as a multiple of the threads, unless a whole row is too little to share.
  const Index fewest = ceil_div(live, longest_segment);
  segments_.resize(std::clamp(live / shortest_segment, fewest, round_up(fewest, team_.size())));
  length_ = 0;
  for (Index s = 0; s < std::ssize(segments_); ++s) {
    Segment& segment = segments_[s];
    segment.begin = length_;
    segment.filled = length_ + dealt(live, s);
    segment.end = length_ = round_up(segment.filled, RowKernels::padding);
  }

  std::vector<Id> positions(size());
  sizes_ = Buffer<double>(length_, 0.0);
  Buffer<double> ceilings = is_greedy() ? Buffer<double>(length_, -infinity) : Buffer<double>();
  slots_.resize(length_);
  for (Index first = 0; first < live; first += run_length) {
    const Index s = first / run_length % std::ssize(segments_);
    Index position = segments_[s].begin + dealt(first, s);
    for (Index rank = first; rank < std::min(live, first + run_length); ++rank, ++position) {
      const Id x = slots_[position] = members_[rank];
      ranks_[x] = static_cast<Id>(rank);
      positions[x] = static_cast<Id>(position);
      sizes_[position] = rows_[x].size;
      if (is_greedy()) ceilings[position] = ceilings_[position_of(x)];
    }
  }
  positions_.push_back(std::move(positions));
  ceilings_ = std::move(ceilings);
  for_each_segment([this](Segment& segment) { list_clusters(segment); });
}

void RowPool::list_clusters(Segment& segment) {
  const auto slots = std::span(slots_).subspan(segment.begin, segment.filled - segment.begin);
  segment.singles.clear();
  segment.pooled.clear();
  if (matrix_ != nullptr) segment.singles.reserve(slots.size());
  const auto is_single = [this](Id x) { return rows_[x].born == 0; };
  if (matrix_ == nullptr) segment.columns = some_columns(view_.source(), slots, is_single);
  for (const Id slot : slots) {
    const Row& row = rows_[slot];
    if (row.born > 0) {
      segment.pooled.push_back({row.values, positions_[row.epoch].data(), position_of(slot), row.born});
    } else if (matrix_ != nullptr) {
      segment.singles.push_back({position_of(slot), slot, matrix_->row_offset(slot)});
    }
  }
  std::ranges::sort(segment.pooled, {}, &Pooled::born);
}

double RowPool::distance(Id x, Id y) const {
  if (rows_[x].born < rows_[y].born || (rows_[y].born == 0 && rows_[x].values == nullptr)) std::swap(x, y);
  const Row& row = rows_[x];
  return row.values != nullptr ? row.values[positions_[row.epoch][y]] : view_.pair(x, y);
}

RowPool::Refresh RowPool::begin_refresh(Id x) {
  const Row& row = rows_[x];
  const bool in_place = row.values != nullptr && row.epoch == epoch();
  return {row, in_place ? row.values : arena_.take(length_), x};
}

void RowPool::refresh(const Refresh& work, const Segment& segment) const {
  double* values = work.values;
  if (work.old.values == nullptr) {
    load_singles(work, segment);
  } else if (work.old.values != values) {
    const std::vector<Id>& old_positions = positions_[work.old.epoch];
    for (Index p = segment.begin; p < segment.filled; ++p) values[p] = work.old.values[old_positions[slots_[p]]];
    std::fill(values + segment.filled, values + segment.end, 0.0);
  }
  if (!segment.pooled.empty() && segment.pooled.back().born > work.old.seen) {
    const auto younger = std::ranges::upper_bound(segment.pooled, work.old.seen, {}, &Pooled::born);
    read_scattered(
        outgrows_cache(), segment.pooled.end() - younger, [&](Index k) { return younger[k].entry(work.slot); },
        [&](Index k, double value) { values[younger[k].position] = value; });
  }
  const Id own = position_of(work.slot);
  if (segment.holds(own)) values[own] = infinity;
}

void RowPool::load_singles(const Refresh& work, const Segment& segment) const {
  const Id x = work.slot;
  double* values = work.values;
  const Index skipped = work.above_only ? first_from(x, segment) - segment.begin : 0;
  const Index first = skipped / Columns::alignment * Columns::alignment;
  const Index begin = segment.begin + first;
  std::fill(values + (matrix_ != nullptr ? begin : segment.filled), values + segment.end, 0.0);
  if (matrix_ == nullptr) {
    if (begin < segment.filled)
      segment.columns->distances({&x, 1}, first, segment.filled - segment.begin, values + begin, length_);
    const Id own = position_of(x);
    if (segment.holds(own)) values[own] = 0;
  } else {
    std::visit(
        [&](const auto* stored) {
          const auto lower = segment.singles.begin();
          auto rest = std::ranges::lower_bound(segment.singles, x, {}, &Single::slot);
          const auto* row = stored + matrix_->row_offset(x);
          // The runs of a row are too short for the processor to foresee.
          for (Index k = rest - lower; outgrows_cache() && k < std::ssize(segment.singles); k += 3)
            prefetch(row + lower[k].slot);
          const auto read_row = [&](auto from, auto to) {
            for (; from != to; ++from) values[from->position] = row[from->slot];
          };
          if (!work.above_only && matrix_->has_whole_rows()) {
            read_row(lower, rest);
          } else if (!work.above_only) {
            read_scattered(
                outgrows_cache(), rest - lower, [&](Index k) { return stored + (lower[k].offset + x); },
                [&](Index k, double value) { values[lower[k].position] = value; });
          }
          if (rest != segment.singles.end() && rest->slot == x) ++rest;
          read_row(rest, segment.singles.end());
        },
        matrix_->values());
  }
  view_.prepare(values + begin, segment.end - begin, values + begin);
}

void RowPool::end_refresh(const Refresh& work) {
  rows_[work.slot] = {work.values, work.old.size, epoch(), work.old.born, merges_};
  if (work.old.values == nullptr) {
    cached_singles_.push_back(work.slot);
  } else if (work.old.values != work.values) {
    arena_.give_back(work.old.values);
  }
}

void RowPool::find_nearest(const double* values, Index from, Segment& segment) const {
  const Least least = kernels_.least(values, sizes_.data(), from, segment.end);
  segment.found.nearest = {least.value < infinity ? slots_[least.position] : no_id, least.value};
}

Neighbor RowPool::nearest_of_segments() const {
  Neighbor best;
  for (const Segment& segment : segments_) best = std::min(best, segment.found.nearest);
  return best;
}

Neighbor RowPool::scan(const Refresh& work, bool above_only) {
  for_each_segment([this, work, above_only](Segment& segment) {
    refresh(work, segment);
    find_nearest(work.values, above_only ? first_from(work.slot, segment) : segment.begin, segment);
    const Id own = position_of(work.slot);
    if (work.old.born > 0 && work.old.values != work.values && segment.holds(own)) {
      const auto entry = std::ranges::lower_bound(segment.pooled, work.old.born, {}, &Pooled::born);
      *entry = {work.values, positions_.back().data(), own, work.old.born};
    }
  });
  return nearest_of_segments();
}

Neighbor RowPool::nearest(Id x) {
  if (cached_singles_.size() > most_cached_singles) {
    Row& oldest = rows_[cached_singles_.front()];
    arena_.give_back(oldest.values);
    oldest = {.size = oldest.size};
    cached_singles_.erase(cached_singles_.begin());
  }
  const Refresh work = begin_refresh(x);
  const Neighbor best = scan(work, false);
  end_refresh(work);
  return best;
}

// Each segment has its own nearest, so only the few that hold a rival need a second look.
std::span<const Neighbor> RowPool::all_nearest(Id x) {
  const double limit = widened(nearest(x).distance);
  const double* values = rows_[x].values;
  all_nearest_.clear();
  for (const Segment& segment : segments_) {
    if (segment.found.nearest.distance > limit) continue;
    for (Least next{0, segment.begin - 1};;) {
      next = kernels_.first_within(values, sizes_.data(), limit, next.position + 1, segment.end);
      if (next.position == segment.end) break;
      all_nearest_.push_back({slots_[next.position], next.value});
    }
  }
  return all_nearest_;
}

// Distances between observations never change. So an observation need not read its row again while the nearest one
// that it found there is still alone, or while a merged cluster is nearer than that was.
std::optional<Neighbor> RowPool::recall_nearest_above(Id x) {
  constexpr Index most_worth_trying = 1024;
  if (rows_[x].born > 0 || pooled_count_ > most_worth_trying) return std::nullopt;
  Neighbor best;
  for (const Segment& segment : segments_) {
    const std::vector<Pooled>& pooled = segment.pooled;
    const Index own = first_from(x, segment);
    read_scattered(
        outgrows_cache(), std::ssize(pooled), [&](Index k) { return pooled[k].entry(x); },
        [&](Index k, double value) {
          if (pooled[k].position < own || value > best.distance) return;
          was_tied_ = value == best.distance;
          best = std::min(best, Neighbor{slots_[pooled[k].position], value});
        });
  }
  const Neighbor single = singles_above_[x];
  was_tied_ |= single.distance == best.distance;
  if (single.id != no_id && rows_[single.id].born == 0) return std::min(best, single);
  return best.distance < single.distance ? std::optional(best) : std::nullopt;
}

// After a scan, in which each segment has found the first of its nearest.
bool RowPool::has_rival(const double* values, const Neighbor& nearest) const {
  return std::ranges::any_of(segments_, [&](const Segment& segment) {
    if (segment.found.nearest.id != nearest.id) return segment.found.nearest.distance == nearest.distance;
    const Index next = position_of(nearest.id) + 1;
    return kernels_.first_within(values, sizes_.data(), nearest.distance, next, segment.end).position != segment.end;
  });
}

Neighbor RowPool::nearest_above(Id x) {
  was_tied_ = false;
  if (const auto recalled = recall_nearest_above(x)) return *recalled;
  Refresh work = begin_refresh(x);
  // The higher half of an observation's row is contiguous in the input, and cheaper to read again than to keep.
  const bool fleeting = work.old.values == nullptr;
  work.above_only = fleeting;
  const Neighbor best = scan(work, true);
  was_tied_ = best.id != no_id && rows_[best.id].born > 0 && has_rival(work.values, best);
  singles_above_[x] = {best.id != no_id && rows_[best.id].born == 0 ? best.id : no_id, best.distance};
  if (fleeting) {
    arena_.give_back(work.values);
  } else {
    end_refresh(work);
  }
  return best;
}

std::vector<Neighbor> RowPool::start_greedy() {
  std::vector<Neighbor> neighbors(size());
  view_.for_each_run(team_, [&](Id row, Id begin, std::span<const double> values, int) {
    const Least least = kernels_.least(values.data(), nullptr, 0, std::ssize(values));
    if (least.value < neighbors[row].distance) neighbors[row] = {static_cast<Id>(begin + least.position), least.value};
  });
  ceilings_ = Buffer<double>(length_, -infinity);
  undercut_.resize(length_);
  for (Id x = 0; x < size(); ++x) set_ceiling(x, neighbors[x].distance);
  return singles_above_ = neighbors;
}

// Takes a cluster off the lists from which other rows are filled, if this is its segment.
void RowPool::retire(const Refresh& work, Segment& segment) {
  const Id own = position_of(work.slot);
  if (!segment.holds(own)) return;
  sizes_[own] = 0;
  if (is_greedy()) ceilings_[own] = -infinity;
  if (work.old.born > 0) {
    segment.pooled.erase(std::ranges::lower_bound(segment.pooled, work.old.born, {}, &Pooled::born));
  } else if (matrix_ != nullptr) {
    segment.singles.erase(std::ranges::lower_bound(segment.singles, work.slot, {}, &Single::slot));
  }
}

void RowPool::fuse(const Fusion& fusion, Segment& segment) {
  const auto& [lower, higher, height, kept, born] = fusion;
  const Index begin = segment.begin;
  retire(lower, segment);
  retire(higher, segment);
  refresh(lower, segment);
  refresh(higher, segment);
  double* values = (kept == lower.slot ? lower : higher).values;
  kernels_.update(rule_, {lower.old.size, higher.old.size, height}, lower.values + begin, higher.values + begin,
                  &sizes_[begin], segment.end - begin, values + begin);

  if (is_greedy()) {
    const Index above = first_from(kept, segment);
    find_nearest(values, above, segment);
    const Index count = kernels_.below(values + begin, &ceilings_[begin], -infinity, above - begin, &undercut_[begin]);
    segment.found.undercut.clear();
    for (const Id k : std::span(undercut_).subspan(begin, count)) {
      segment.found.undercut.push_back({slots_[begin + k], values[begin + k]});
    }
  } else if (rule_ == Update::single) {
    find_nearest(values, begin, segment);
  }
  if (const Id own = position_of(kept); segment.holds(own)) {
    values[own] = infinity;
    sizes_[own] = lower.old.size + higher.old.size;
    segment.pooled.push_back({values, positions_.back().data(), own, born});
  }
}

const RowPool::Merged& RowPool::merge(Id gone, Id kept, double height) {
  const Fusion fusion{begin_refresh(std::min(gone, kept)), begin_refresh(std::max(gone, kept)), height, kept,
                      ++merges_};
  for_each_segment([this, fusion](Segment& segment) { fuse(fusion, segment); });

  if (is_greedy() || rule_ == Update::single) merged_.nearest = nearest_of_segments();
  if (is_greedy()) {
    merged_.undercut.clear();
    for (const Segment& segment : segments_) {
      merged_.undercut.insert(merged_.undercut.end(), segment.found.undercut.begin(), segment.found.undercut.end());
    }
    if (segments_.size() > 1) std::ranges::sort(merged_.undercut, {}, &Neighbor::id);
  }
  for (const Refresh* work : {&fusion.lower, &fusion.higher}) {
    if (work->old.born > 0) --pooled_count_;
    if (work->old.born == 0 && work->old.values != nullptr) std::erase(cached_singles_, work->slot);
    if (work->old.values != nullptr && work->old.values != work->values) arena_.give_back(work->old.values);
    if (work->slot == gone) {
      arena_.give_back(work->values);
      rows_[gone] = {.born = dead};
    } else {
      rows_[kept] = {work->values, fusion.lower.old.size + fusion.higher.old.size, epoch(), merges_, merges_};
    }
  }
  ++pooled_count_;

  const Index live = size() - merges_;
  if (live >= fewest_to_compact && live < live_share_at_compaction * std::ssize(members_)) start_epoch();
  const double share_left = static_cast<double>(live) / size();
  team_.report(1 - share_left * share_left);
  return merged_;
}

}  // namespace fasthclust
