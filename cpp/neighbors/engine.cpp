#include "neighbors/engine.hpp"

#include <stdexcept>

namespace fasthclust {

std::vector<Id> take_proposals(const Engine::Answer& answer, const CodeTable& table, const CodeTable& queries,
                               std::span<const Id> places, const Centroids& centroids, const BoundLists& lists,
                               Team& team) {
  const Index width = std::ssize(answer.proposals) / queries.count();
  const auto code_of = [&](Id id) -> const Code& {
    if (id < 0 || id >= std::ssize(places) || places[id] >= table.count() || table[places[id]].id != id) {
      throw std::runtime_error("the engine proposed a cluster that it should not hold");
    }
    return table[places[id]];
  };
  std::vector<Id> unproven(queries.count(), no_id);
  team.for_ranges(queries.count(), ceil_div(4096, width), [&](Index begin, Index end, int) {
    std::vector<Candidate> before(lists.size);
    for (Index q = begin; q < end; ++q) {
      const LeastBounds list = lists[q];
      std::ranges::copy(list.entries(), before.begin());
      for (const auto [id, product] : std::span(answer.proposals).subspan(q * width, width)) {
        if (id == no_id) continue;
        list.offer({bound_of_pair(table.space(), queries[q], code_of(id), product, list.limit(), &centroids), id});
      }
      if (list.limit() < answer.floors[q] || answer.floors[q] == infinity) continue;
      std::ranges::copy(before, list.entries().begin());
      unproven[q] = static_cast<Id>(q);
    }
  });
  std::erase(unproven, no_id);
  return unproven;
}

}  // namespace fasthclust
