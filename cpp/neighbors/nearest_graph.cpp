#include "neighbors/nearest_graph.hpp"

#include <algorithm>
#include <array>

#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"
#include "support/resources.hpp"

namespace fasthclust {

NearestGraph::NearestGraph(const CheckedView& view, Index length, Team& team)
    : Neighborhood(view.size(), -infinity), length_(length + 1) {
  // What one thread has seen. The floors stand apart so that vector code can compare a run with them.
  struct Seen {
    Buffer<Neighbor> lists;
    std::vector<double> floors;

    void add(Id x, const Neighbor& candidate, Index entries) {
      if (candidate.distance >= floors[x]) return;
      Neighbor* list = &lists[x * entries];
      Index k = entries - 1;
      for (; k > 0 && candidate.distance < list[k - 1].distance; --k) list[k] = list[k - 1];
      list[k] = candidate;
      floors[x] = list[entries - 1].distance;
    }
  };
  const Index n = view.size();
  const auto& kernel = kernels<RowKernels>();
  require_memory(static_cast<double>(n * length_) * team.size() * sizeof(Neighbor));
  std::vector<Seen> seen(team.size());
  team.for_each(team.size(), [&](Index thread, int) {
    seen[thread] = {Buffer<Neighbor>(n * length_, {}), std::vector(n, infinity)};
  });

  view.for_each_run(team, [&](Id row, Id begin, std::span<const double> values, int thread) {
    Seen& own = seen[thread];
    std::array<Id, CheckedView::longest_run> hits;  // NOLINT(*-member-init): filled before it is read
    const Index count =
        kernel.below(values.data(), &own.floors[begin], own.floors[row], std::ssize(values), hits.data());
    for (const Id hit : std::span(hits).first(count)) {
      own.add(row, {begin + hit, values[hit]}, length_);
      own.add(begin + hit, {row, values[hit]}, length_);
    }
  });
  // Which entries tie with the floor depends on how the threads shared the work, but those are never used.
  team.for_ranges(n, 256, [&](Index begin, Index end, int) {
    for (const Seen& other : std::span(seen).subspan(1)) {
      for (Index k = begin * length_; k < end * length_; ++k) {
        seen[0].add(static_cast<Id>(k / length_), other.lists[k], length_);
      }
    }
  });
  lists_ = std::move(seen[0].lists);
}

void NearestGraph::search(std::span<const Id> batch) {
  for (const Id x : batch) {
    const double floor = list_of(x).back().distance;
    Nearest best;
    for (const Neighbor& other : list_of(x)) {
      if (other.distance < floor && group_of(other.id) != group_of(x)) best.consider(other);
    }
    accept(x, best.limit() < floor ? best : Nearest{std::min(best.distance, floor)});
  }
}

void NearestGraph::within(Id x, double limit, std::vector<Neighbor>& found) {
  for (const Neighbor& other : list_of(x)) {
    if (other.distance <= limit && group_of(other.id) != group_of(x)) found.push_back(other);
  }
}

}  // namespace fasthclust
