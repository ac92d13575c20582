#include "neighbors/code_scan.hpp"

#include <array>

#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

// A table whose codes collect neighbours from `others`.
struct Side {
  const CodeTable& table;
  const CodeTable& others;
  BoundLists lists;
  StripGates* gates;

  void set_gate(Index place) const {
    others.set_gate(table[place], lists[place].limit(), gates[place / strip_width], place % strip_width);
  }

  void offer(Index place, const Neighbor& neighbor) const {
    if (lists[place].offer(neighbor)) set_gate(place);
  }
};

template <bool BothWays>
void take_hits(void* state, const Hit* hits, Index count) {
  const Side& side = *static_cast<const Side*>(state);
  for (const Hit& hit : std::span(hits, count)) {
    if (hit.column >= side.others.count()) continue;
    const Code& x = side.table[hit.row];
    const Code& y = side.others[hit.column];
    const double bound = side.others.space().lower_bound(x, y, hit.product);
    side.offer(hit.row, {y.id, bound});
    if constexpr (BothWays) side.offer(hit.column, {x.id, bound});
  }
}

// Two blocks fit the second-level cache.
Index block_size(const CodeTable& table, const Team& team) {
  const Index shared = table.count() / (Index{8} * team.size());
  return round_up(std::clamp<Index>(std::min((1 << 16) / table.space().words(), shared), 1, 1024), panel_width);
}

}  // namespace

void scan(const CodeTable& queries, const CodeTable& table, Index part, Index parts, const BoundLists& lists,
          const Team& team) {
  std::array<StripGates, queries_per_scan / strip_width> gates;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  Side side{queries, table, lists, gates.data()};
  for (Index place = 0; place < queries.count(); ++place) side.set_gate(place);
  const Index words = table.space().words();
  const Index panels = ceil_div(table.count(), panel_width);
  const Index end = panels * (part + 1) / parts * panel_width;
  const Index step = round_up(ceil_div(1 << 16, words), panel_width);
  for (Index begin = panels * part / parts * panel_width; begin < end; begin += step) {
    team.checkpoint();
    kernels<ByteKernels>().sift(queries.strips(0, queries.count(), gates.data()),
                                table.strips(begin, std::min(begin + step, end), nullptr), words, take_hits<false>,
                                &side);
  }
}

// The blocks meet as in a round-robin tournament, so no two tasks of a round touch the same list.
void scan_pairs(const CodeTable& table, const BoundLists& lists, Team& team,
                const std::function<void(double)>& report) {
  const Index size = block_size(table, team);
  const Index blocks = ceil_div(table.count(), size);
  const Index words = table.space().words();
  Buffer<StripGates> gates(round_up(table.count(), panel_width) / strip_width, {});
  Side side{table, table, lists, gates.data()};
  const auto block = [&](Index b, const StripGates* its_gates) {
    return table.strips(b * size, std::min((b + 1) * size, table.count()), its_gates);
  };
  const auto sift = kernels<ByteKernels>().sift;
  team.for_each(blocks, [&](Index b, int) {
    const Strips rows = block(b, gates.data());
    for (Index place = rows.begin; place < rows.end; ++place) side.set_gate(place);
    sift(rows, block(b, nullptr), words, take_hits<false>, &side);
  });
  const Index rounds = blocks | 1;
  for (Index round = 0; round < rounds; ++round) {
    team.for_each(rounds / 2, [&](Index match, int) {
      const Index a = (round + match + 1) % rounds;
      const Index b = (round + rounds - match - 1) % rounds;
      if (std::max(a, b) < blocks) sift(block(a, gates.data()), block(b, gates.data()), words, take_hits<true>, &side);
    });
    report(static_cast<double>(round + 1) / rounds);
  }
}

}  // namespace fasthclust
