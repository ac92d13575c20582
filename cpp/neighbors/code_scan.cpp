#include "neighbors/code_scan.hpp"

#include <array>
#include <vector>

#include "simd/dispatch.hpp"
#include "support/prefetch.hpp"

namespace fasthclust {
namespace {

// Rows that collect candidates from the columns, and their gates. The first gate is that of place `origin`.
struct Sieve {
  const Codes& rows;
  const Codes& columns;
  BoundLists lists;
  const Centroids* centroids;
  StripGates* gates;
  StripGates* sketch_gates;
  Index origin = 0;

  template <auto Set>
  void set_gate(Index place) const {
    const double limit = lists[place].limit();
    const Index strip = (place - origin) / strip_width;
    (columns.full.*Set)(rows.full[place], limit, gates[strip], place % strip_width);
    if (columns.has_sketches())
      (columns.sketch.*Set)(rows.sketch[place], limit, sketch_gates[strip], place % strip_width);
  }

  void open_gates(Index begin, Index end) const {
    for (Index place = begin; place < end; ++place) set_gate<&CodeTable::open_gate>(place);
  }

  Strips strips(const Codes& codes, Index begin, Index end, bool gated) const {
    Strips result{codes.full.layer(gated ? gates : nullptr), {}, begin, end, panel_width};
    if (columns.has_sketches()) result.sketch = codes.sketch.layer(gated ? sketch_gates : nullptr);
    if (!gated) return result;
    for (Layer* layer : {&result.full, &result.sketch}) {
      if (layer->words == nullptr) continue;
      layer->words += origin * layer->length;
      layer->heads += origin / strip_width;
    }
    result.begin -= origin;
    result.end -= origin;
    return result;
  }

  // In passes, so that the arithmetic waits for no branch, and the lists arrive from memory together.
  template <bool BothWays>
  static void take(void* state, const Hit* hits, Index count) {
    const Sieve& sieve = *static_cast<const Sieve*>(state);
    const BoundLists lists = sieve.lists;
    const CodeSpace space = sieve.columns.full.space();
    struct Offer {
      Index place;
      double bound;
      Id id;
      std::int32_t product;
    };
    std::array<Offer, 2 * ByteKernels::most_hits> offers;  // NOLINT(*-member-init): filled before it is read
    Index offered = 0;
    for (Index h = 0; BothWays && h < count; ++h) {
      prefetch(lists[hits[h].row].entries().data());
      prefetch(lists[hits[h].column].entries().data());
    }
    for (const Hit& hit : std::span(hits, count)) {
      const Index row = hit.row + sieve.origin;
      const Code& x = sieve.rows.full[row];
      const Code& y = sieve.columns.full[hit.column];
      if (y.id == no_id) continue;
      const double row_limit = lists[row].limit();
      const double column_limit = BothWays ? lists[hit.column].limit() : 0;
      const double bound = bound_of_pair(space, x, y, hit.product, std::max(row_limit, column_limit), sieve.centroids);
      offers[offered] = {row, bound, y.id, hit.product};
      offered += Index{bound <= row_limit};
      if constexpr (BothWays) {
        offers[offered] = {hit.column, bound, x.id, hit.product};
        offered += Index{bound <= column_limit};
      }
    }
    for (Index i = 0; BothWays && i < offered; ++i) {
      prefetch_range(lists[offers[i].place].entries().data(), lists.size * sizeof(Candidate));
    }
    for (const Offer& offer : std::span(offers).first(offered)) {
      lists[offer.place].offer({offer.bound, offer.id, offer.product});
    }
    for (Index i = 0; i < offered; ++i) {
      if (i == 0 || offers[i].place != offers[i - 1].place) sieve.set_gate<&CodeTable::narrow_gate>(offers[i].place);
    }
  }

  template <bool BothWays>
  void sift(Index first, Index last, Index begin, Index end, Index step = panel_width,
            const std::int32_t* products = nullptr) {
    Strips read = strips(columns, begin, end, BothWays);
    read.step = step;
    // Hits cost less together, but the gates stay wider while they wait.
    const Index enough = products != nullptr ? 64 : std::clamp<Index>((last - first) * lists.size / 2, 1, 64);
    kernels<ByteKernels>().sift(strips(rows, first, last, true), read, products, enough, take<BothWays>, this);
  }
};

// A sieve of a table with itself, in blocks of which two fit the second-level cache.
class BlockSieve {
 public:
  BlockSieve(const Codes& table, const BoundLists& lists, const Centroids* centroids, const Team& team)
      : strips_(round_up(table.full.count(), panel_width) / strip_width),
        gates_((table.has_sketches() ? 2 : 1) * strips_, {}),
        sieve{table, table, lists, centroids, gates_.data(), gates_.data() + strips_} {
    const Index shared = table.full.count() / (Index{8} * team.size());
    const Index cached = (1 << 16) / table.full.space().words();
    size = round_up(std::clamp<Index>(std::min(cached, shared), 1, 1024), panel_width);
    // The gates of the places beyond the end are shut.
    for (StripGates& strip : gates_) std::ranges::fill(strip.limit, -std::numeric_limits<float>::infinity());
  }

 private:
  Index strips_;
  Buffer<StripGates> gates_;

 public:
  Sieve sieve;
  Index size = 0;
};

// A number that `rank` of the values, or one or two more, are within. Bisection needs no branch that depends on them.
float about_rank(std::span<const float> values, Index rank) {
  auto high = std::bit_cast<std::int32_t>(std::numeric_limits<float>::infinity());
  for (std::int32_t low = 0, within = std::numeric_limits<std::int32_t>::max(); high - low > 1 && within > rank + 2;) {
    const std::int32_t middle = low + (high - low) / 2;
    std::int32_t count = 0;
    for (const float value : values) count += std::int32_t{std::bit_cast<std::int32_t>(value) <= middle};
    const bool enough = count >= rank;
    low = enough ? low : middle;
    high = enough ? middle : high;
    within = enough ? count : within;
  }
  return std::bit_cast<float>(high);
}

}  // namespace

void CodeScan::across(const Codes& queries, Index first, Index last, const Codes& table, Panels panels,
                      const BoundLists& lists, const std::int32_t* products) const {
  constexpr Index strips = most_queries / strip_width + 1;
  std::array<StripGates, 2 * strips> gates;  // NOLINT(*-member-init): filled before it is read
  Sieve sieve{queries, table, lists, centroids_, gates.data(), gates.data() + strips, first - first % strip_width};
  sieve.open_gates(first, last);
  const Index step = panels.every * panel_width;
  const Index stretch =
      products != nullptr ? panels.end * panel_width : step * ceil_div(1 << 13, table.full.space().words());
  for (Index begin = panels.begin * panel_width; begin < panels.end * panel_width; begin += stretch) {
    team_.checkpoint();
    sieve.sift<false>(first, last, begin, std::min(begin + stretch, panels.end * panel_width), step, products);
  }
}

// Each class holds its least estimate, so at least `rank` codes are as low as the class of that rank.
void CodeScan::guess_limits(const Codes& queries, Index first, Index last, const Codes& table, Panels panels,
                            Index rank, const BoundLists& lists, std::int32_t* products) const {
  const Index classes = round_up(2 * rank, panel_width);
  thread_local std::vector<float> least;
  least.assign((last - first) * classes, std::numeric_limits<float>::infinity());
  const CodeSpace& space = table.full.space();
  const Index step = panels.every * panel_width;
  const Index stretch = products != nullptr ? panels.end * panel_width
                                            : step * round_up(ceil_div(1 << 15, space.words()), classes / panel_width);
  for (Index begin = panels.begin * panel_width; begin < panels.end * panel_width; begin += stretch) {
    team_.checkpoint();
    kernels<ByteKernels>().estimate(
        {queries.full.layer(nullptr), {}, first, last, panel_width},
        {table.full.layer(nullptr), {}, begin, std::min(begin + stretch, panels.end * panel_width), step},
        {space.ward, classes, least.data(), products});
  }
  for (Index q = first; q < last; ++q) {
    const double limit = about_rank({&least[(q - first) * classes], static_cast<std::size_t>(classes)}, rank);
    lists[q].clear(limit > 0x1p-100 ? limit / space.unit / space.unit : infinity);
  }
}

// The blocks meet as in a round-robin tournament, so no two tasks of a round touch the same list.
void CodeScan::pairs(const Codes& table, const BoundLists& lists, const std::function<void(double)>& report) const {
  BlockSieve blocks(table, lists, centroids_, team_);
  const Index count = table.full.count();
  const auto start = [&](Index block) { return std::min(block * blocks.size, count); };
  team_.for_ranges(count, blocks.size, [&](Index begin, Index end, int) {
    blocks.sieve.open_gates(begin, end);
    blocks.sieve.sift<false>(begin, end, begin, end);
  });
  const Index rounds = ceil_div(count, blocks.size) | 1;
  for (Index round = 0; round < rounds; ++round) {
    team_.for_each(rounds / 2, [&](Index match, int) {
      const Index a = (round + match + 1) % rounds;
      const Index b = (round + rounds - match - 1) % rounds;
      if (start(std::max(a, b)) < count) blocks.sieve.sift<true>(start(a), start(a + 1), start(b), start(b + 1));
    });
    report(static_cast<double>(round + 1) / rounds);
  }
}

void CodeScan::pairs_across(const Codes& table, Index count, const BoundLists& lists) const {
  BlockSieve blocks(table, lists, centroids_, team_);
  const Index split = round_up(count, panel_width);
  const Index end = table.full.count();
  blocks.sieve.open_gates(0, count);
  blocks.sieve.open_gates(split, end);
  const Index rounds = ceil_div(std::max(count, end - split), blocks.size);
  for (Index round = 0; round < rounds; ++round) {
    team_.for_ranges(count, blocks.size, [&](Index first, Index last, int) {
      const Index begin = split + (first / blocks.size + round) % rounds * blocks.size;
      if (begin < end) blocks.sieve.sift<true>(first, last, begin, std::min(begin + blocks.size, end));
    });
  }
}

}  // namespace fasthclust
