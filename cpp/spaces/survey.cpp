#include "spaces/survey.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

// What one thread has seen. The floors stand apart so that vector code can compare a run with them.
struct Notes {
  Buffer<Shortlist> lists;
  std::vector<double> floors;
};

}  // namespace

Buffer<Shortlist> survey(const CheckedView& view, Index length, Team& team) {
  const Index n = view.size();
  const auto& kernel = kernels<RowKernels>();
  require_memory(static_cast<double>(n) * team.size() * (sizeof(Shortlist) + sizeof(double)));
  std::vector<Notes> notes(team.size());
  team.for_each(team.size(), [&](Index thread, int) {
    notes[thread] = {Buffer<Shortlist>(n), std::vector(n, infinity)};
    for (Shortlist& list : notes[thread].lists) list.clear();
  });

  view.for_each_run(team, [&](Id row, Id begin, std::span<const double> values, int thread) {
    auto& lists = notes[thread].lists;  // Clang before 16 cannot capture a structured binding.
    auto& floors = notes[thread].floors;
    const auto note = [&](Id x, const Neighbor& candidate) {
      if (candidate.distance >= floors[x]) return;
      lists[x].add(candidate, length);
      floors[x] = lists[x].floor();
    };
    std::array<Id, CheckedView::longest_run> hits;  // NOLINT(*-member-init): filled before it is read
    const Index count = kernel.below(values.data(), &floors[begin], floors[row], std::ssize(values), hits.data());
    for (const Id hit : std::span(hits).first(count)) {
      note(row, {begin + hit, values[hit]});
      note(begin + hit, {row, values[hit]});
    }
  });

  // Sorting by id as well makes the result the same however the threads shared the work.
  team.for_ranges(n, 256, [&](Index begin, Index end, int) {
    std::vector<Neighbor> seen;
    for (Index x = begin; x < end; ++x) {
      seen.clear();
      double floor = infinity;
      for (const Notes& own : notes) {
        for (Index k = 0; k < own.lists[x].count(); ++k) seen.push_back(own.lists[x][k]);
        floor = std::min(floor, own.floors[x]);
      }
      std::sort(seen.begin(), seen.end());
      Shortlist& list = notes[0].lists[x];
      list.clear();
      for (const Neighbor& candidate : seen) list.add(candidate, length);
      list.lower_floor(floor);
    }
  });
  return std::move(notes[0].lists);
}

}  // namespace fasthclust
