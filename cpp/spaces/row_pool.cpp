#include "spaces/row_pool.hpp"

#include <algorithm>
#include <numeric>

#include "distance/stored_matrix.hpp"
#include "simd/dispatch.hpp"
#include "support/prefetch.hpp"

namespace fasthclust {
namespace {

constexpr double live_share_at_compaction = 0.85;
constexpr Index fewest_to_compact = 64;
constexpr std::size_t most_cached_singles = 24;
constexpr Index shortest_segment = 1280;
constexpr Index longest_segment = 2048;

}  // namespace

RowPool::RowPool(const Reader& reader, Update rule, std::span<const double> sizes, OnTie on_tie, Team& team)
    : reader_(reader),
      matrix_(reader.source().stored()),
      kernels_(kernels<RowKernels>()),
      rule_(rule),
      on_tie_(on_tie),
      team_(team),
      rows_(reader.size()),
      slots_(reader.size()),
      sizes_(round_up(reader.size(), RowKernels::padding), 1.0) {
  std::iota(slots_.begin(), slots_.end(), 0);
  std::ranges::copy(sizes, sizes_.begin());
  start_epoch();
}

// At most n / 2 merged clusters live at once, and the k-th of them is made with at most (n - k) / 0.85 positions.
double RowPool::most_bytes(Index n) {
  const auto count = static_cast<double>(n);
  return sizeof(double) * count * (0.41 * count + 256);
}

void RowPool::start_epoch() {
  Index live = 0;
  std::vector<Id>& positions = positions_.emplace_back(size());
  for (Index old = 0; old < std::ssize(slots_); ++old) {
    if (sizes_[old] == 0) continue;
    slots_[live] = slots_[old];
    sizes_[live] = sizes_[old];
    if (ceilings_.size() > 0) ceilings_[live] = ceilings_[old];
    positions[slots_[live]] = static_cast<Id>(live);
    ++live;
  }
  length_ = round_up(live, RowKernels::padding);
  slots_.resize(live);
  std::fill(sizes_.begin() + live, sizes_.begin() + length_, 0.0);

  // Equal segments, as many as a multiple of the threads, unless a whole row is too little to share.
  const Index fewest = ceil_div(live, longest_segment);
  const Index count = std::clamp(live / shortest_segment, fewest, round_up(fewest, team_.size()));
  segment_length_ = round_up(ceil_div(live, count), Columns::alignment);
  segments_.resize(ceil_div(live, segment_length_));
  team_.for_each(std::ssize(segments_), [&](Index s, int) {
    Segment& segment = segments_[s];
    segment.begin = s * segment_length_;
    segment.end = std::min(length_, segment.begin + segment_length_);
    const auto slots = std::span(slots_).subspan(segment.begin, std::min(live, segment.end) - segment.begin);
    segment.singles.clear();
    segment.pooled.clear();
    if (matrix_ != nullptr) segment.singles.reserve(slots.size());
    if (matrix_ == nullptr) segment.columns = reader_.source().columns(slots);
    for (const Id slot : slots) {
      const Row& row = rows_[slot];
      if (row.born > 0) {
        segment.pooled.push_back({row.values, positions[slot], row.born, row.epoch});
      } else if (matrix_ != nullptr) {
        segment.singles.push_back({positions[slot], slot, matrix_->row_offset(slot)});
      }
    }
    std::ranges::sort(segment.pooled, {}, &Pooled::born);
  });
}

double RowPool::distance(Id x, Id y) const {
  if (rows_[x].born < rows_[y].born || (rows_[y].born == 0 && rows_[x].values == nullptr)) std::swap(x, y);
  const Row& row = rows_[x];
  return row.values != nullptr ? row.values[positions_[row.epoch][y]] : reader_.pair(x, y);
}

RowPool::Refresh RowPool::begin_refresh(Id x) {
  const Row& row = rows_[x];
  const bool in_place = row.values != nullptr && row.epoch + 1 == std::ssize(positions_);
  return {x, row, in_place ? row.values : arena_.take(length_), 0};
}

void RowPool::refresh(const Refresh& work, const Segment& segment) const {
  double* values = work.values;
  if (work.old.values == nullptr) {
    load_singles(work, segment);
  } else if (work.old.values != values) {
    const std::vector<Id>& old_positions = positions_[work.old.epoch];
    const Index end = std::min<Index>(segment.end, std::ssize(slots_));
    for (Index p = segment.begin; p < end; ++p) values[p] = work.old.values[old_positions[slots_[p]]];
    std::fill(values + end, values + segment.end, 0.0);
  }
  if (!segment.pooled.empty() && segment.pooled.back().born > work.old.seen) {
    const auto younger = std::ranges::upper_bound(segment.pooled, work.old.seen, {}, &Pooled::born);
    read_scattered(
        segment.pooled.end() - younger,
        [&](Index k) { return younger[k].values + positions_[younger[k].epoch][work.slot]; },
        [&](Index k, double value) { values[younger[k].position] = value; });
  }
  const Id own = position_of(work.slot);
  if (own >= segment.begin && own < segment.end) values[own] = infinity;
}

void RowPool::load_singles(const Refresh& work, const Segment& segment) const {
  const Id x = work.slot;
  double* values = work.values;
  std::fill(values + segment.begin, values + segment.end, 0.0);
  if (matrix_ == nullptr) {
    const Index count = std::min<Index>(segment.end, std::ssize(slots_)) - segment.begin;
    segment.columns->distances({&x, 1}, 0, count, values + segment.begin, count);
    const Id own = position_of(x);
    if (own >= segment.begin && own < segment.end) values[own] = 0;
  } else {
    std::visit(
        [&](const auto* stored) {
          const auto first = segment.singles.begin();
          auto rest = std::ranges::lower_bound(segment.singles, x, {}, &Single::slot);
          const auto* row = stored + matrix_->row_offset(x);
          const auto read_row = [&](auto from, auto to) {
            for (; from != to; ++from) values[from->position] = row[from->slot];
          };
          if (work.from == 0 && matrix_->has_whole_rows()) {
            read_row(first, rest);
          } else if (work.from == 0) {
            read_scattered(
                rest - first, [&](Index k) { return stored + (first[k].offset + x); },
                [&](Index k, double value) { values[first[k].position] = value; });
          }
          if (rest != segment.singles.end() && rest->slot == x) ++rest;
          read_row(rest, segment.singles.end());
        },
        matrix_->values());
  }
  reader_.prepare(values + segment.begin, segment.end - segment.begin, values + segment.begin);
}

std::vector<RowPool::Pooled>::iterator RowPool::pooled_entry(Id x) {
  return std::ranges::lower_bound(segment_of(x).pooled, rows_[x].born, {}, &Pooled::born);
}

void RowPool::end_refresh(const Refresh& work) {
  Row& row = rows_[work.slot];
  row = {work.values, static_cast<Id>(positions_.size() - 1), row.born, merges_};
  if (work.old.values == nullptr) {
    cached_singles_.push_back(work.slot);
  } else if (work.old.values != work.values) {
    arena_.give_back(work.old.values);
    if (row.born > 0) *pooled_entry(work.slot) = {row.values, position_of(work.slot), row.born, row.epoch};
  }
}

Neighbor RowPool::least_of_segments(Index first) const {
  Neighbor best;
  for (const Segment& segment : std::span(segments_).subspan(first)) {
    if (segment.least.value < best.distance) best = {slots_[segment.least.position], segment.least.value};
  }
  return best;
}

Neighbor RowPool::scan(const Refresh& work, Index from) {
  const Index first = work.from / segment_length_;
  team_.for_each(std::ssize(segments_), [&](Index s, int) {
    if (s < first) return;
    Segment& segment = segments_[s];
    refresh(work, segment);
    segment.least = kernels_.least(work.values, sizes_.data(), std::max(from, segment.begin), segment.end);
  });
  return least_of_segments(first);
}

Neighbor RowPool::nearest(Id x) {
  if (cached_singles_.size() > most_cached_singles) {
    Row& oldest = rows_[cached_singles_.front()];
    arena_.give_back(oldest.values);
    oldest = {};
    cached_singles_.erase(cached_singles_.begin());
  }
  const Refresh work = begin_refresh(x);
  const Neighbor best = scan(work, 0);
  end_refresh(work);
  return best;
}

// Distances between observations never change. So an observation need not read its row again while the nearest one
// that it found there is still alone, or while a merged cluster is nearer than that was.
std::optional<Neighbor> RowPool::recall_nearest_above(Id x) const {
  constexpr Index most_worth_trying = 1024;
  if (rows_[x].born > 0 || pooled_count_ > most_worth_trying) return std::nullopt;
  const Id own = position_of(x);
  Neighbor best;
  for (const Segment& segment : std::span(segments_).subspan(own / segment_length_)) {
    const std::vector<Pooled>& pooled = segment.pooled;
    read_scattered(
        std::ssize(pooled), [&](Index k) { return pooled[k].values + positions_[pooled[k].epoch][x]; },
        [&](Index k, double value) {
          if (pooled[k].position > own) best = std::min(best, Neighbor{slots_[pooled[k].position], value});
        });
  }
  const Neighbor single = singles_above_[x];
  if (single.id != no_id && rows_[single.id].born == 0) return std::min(best, single);
  return best.distance < single.distance ? std::optional(best) : std::nullopt;
}

Neighbor RowPool::nearest_above(Id x) {
  if (const auto recalled = recall_nearest_above(x)) return *recalled;
  Refresh work = begin_refresh(x);
  const Index from = position_of(x) + 1;
  // The higher half of an observation's row is contiguous in the input, and cheaper to read again than to keep.
  const bool fleeting = work.old.values == nullptr;
  if (fleeting) work.from = from;
  const Neighbor best = scan(work, from);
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
  reader_.for_each_run(team_, [&](Id row, Id begin, std::span<const double> values, int) {
    const Least least = kernels_.least(values.data(), nullptr, 0, std::ssize(values));
    if (least.value < neighbors[row].distance) neighbors[row] = {static_cast<Id>(begin + least.position), least.value};
  });
  ceilings_ = Buffer<double>(size());
  undercut_.resize(size());
  std::ranges::transform(neighbors, ceilings_.begin(), &Neighbor::distance);
  return singles_above_ = neighbors;
}

// Takes a cluster off the lists from which other rows are filled.
void RowPool::retire(Id x) {
  Segment& segment = segment_of(x);
  if (rows_[x].born > 0) {
    segment.pooled.erase(pooled_entry(x));
    --pooled_count_;
    return;
  }
  std::erase(cached_singles_, x);
  if (matrix_ != nullptr) segment.singles.erase(std::ranges::lower_bound(segment.singles, x, {}, &Single::slot));
}

const RowPool::Merged& RowPool::merge(Id gone, Id kept) {
  const Id lower = std::min(gone, kept);
  const Id higher = std::max(gone, kept);
  const Join join{sizes_[position_of(lower)], sizes_[position_of(higher)], distance(gone, kept)};
  const Refresh lower_work = begin_refresh(lower);
  const Refresh higher_work = begin_refresh(higher);
  double* values = (kept == lower ? lower_work : higher_work).values;
  const bool greedy = ceilings_.size() > 0;
  const Index own = position_of(kept);
  retire(gone);
  retire(kept);
  sizes_[position_of(gone)] = sizes_[own] = 0;
  if (greedy) set_ceiling(gone, -infinity);

  team_.for_each(std::ssize(segments_), [&](Index s, int) {
    Segment& segment = segments_[s];
    const Index begin = segment.begin;
    for (const Refresh* work : {&lower_work, &higher_work}) {
      refresh(*work, segment);
      if (on_tie_ != OnTie::choose &&
          within_rounding(join.height, kernels_.least(work->values, sizes_.data(), begin, segment.end).value)) {
        throw Tie();
      }
    }
    kernels_.update(rule_, join, lower_work.values + begin, higher_work.values + begin, sizes_.data() + begin,
                    segment.end - begin, values + begin);
    if (greedy || rule_ == Update::single) {
      segment.least = kernels_.least(values, sizes_.data(), greedy ? std::max(own, begin) : begin, segment.end);
    }
    if (greedy) {
      const Index count = std::clamp(own, begin, segment.end) - begin;
      segment.undercut_count = kernels_.below(values + begin, &ceilings_[begin], -infinity, count, &undercut_[begin]);
    }
  });

  if (greedy || rule_ == Update::single) merged_.nearest = least_of_segments(0);
  merged_.undercut.clear();
  for (Index s = 0; greedy && s < std::ssize(segments_); ++s) {
    for (Index k = 0; k < segments_[s].undercut_count; ++k) {
      const Index position = segments_[s].begin + undercut_[segments_[s].begin + k];
      merged_.undercut.push_back({slots_[position], values[position]});
    }
  }
  for (const Refresh* work : {&lower_work, &higher_work}) {
    if (work->values != values) arena_.give_back(work->values);
    if (work->old.values != nullptr && work->old.values != work->values) arena_.give_back(work->old.values);
  }
  ++merges_;
  ++pooled_count_;
  values[own] = infinity;
  sizes_[own] = join.lower_size + join.higher_size;
  rows_[gone] = {.born = dead};
  rows_[kept] = {values, static_cast<Id>(positions_.size() - 1), merges_, merges_};
  segment_of(kept).pooled.push_back({values, static_cast<Id>(own), merges_, rows_[kept].epoch});

  const Index live = size() - merges_;
  if (live >= fewest_to_compact && live < live_share_at_compaction * std::ssize(slots_)) start_epoch();
  const double share_left = static_cast<double>(live) / size();
  team_.report(1 - share_left * share_left);
  return merged_;
}

}  // namespace fasthclust
