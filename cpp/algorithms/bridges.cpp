#include "algorithms/bridges.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "support/union_find.hpp"

namespace fasthclust {
namespace {

constexpr Merge no_edge{no_id, no_id, infinity};

// A total order, so that the threads agree however they share the pairs.
bool shorter(const Merge& x, const Merge& y) { return std::tie(x.height, x.a, x.b) < std::tie(y.height, y.a, y.b); }

std::vector<Id> number_components(Index n, const Merges& forest) {
  UnionFind sets(n);
  for (const Merge& edge : forest) {
    const Id a = sets.find(edge.a);
    const Id b = sets.find(edge.b);
    sets.attach(std::max(a, b), std::min(a, b));
  }
  std::vector<Id> component(n);
  Id count = 0;
  for (Id x = 0; x < n; ++x) component[x] = sets.is_root(x) ? count++ : component[sets.find(x)];
  return component;
}

}  // namespace

Merges find_bridges(const CheckedView& view, const Merges& forest, Team& team) {
  const Index m = view.size() - std::ssize(forest);
  if (m == 1) return {};
  const std::vector<Id> component = number_components(view.size(), forest);
  std::vector<Merges> tables(team.size(), Merges(m * m, no_edge));
  view.for_each_run(team, [&](Id row, Id begin, std::span<const double> values, int thread) {
    Merge* shortest = &tables[thread][component[row] * m];
    const Id* components = &component[begin];
    for (Index k = 0; k < std::ssize(values); ++k) {
      Merge& edge = shortest[components[k]];
      if (values[k] <= edge.height) [[unlikely]] {
        edge = std::min(edge, Merge{row, static_cast<Id>(begin + k), values[k]}, shorter);
      }
    }
  });

  // Prim's algorithm on the components.
  Merges bridges;
  Merges reach(m, no_edge);
  std::vector<bool> reached(m, false);
  for (Index last = 0; std::ssize(bridges) < m - 1; bridges.push_back(reach[last])) {
    reached[last] = true;
    Index next = no_id;
    for (Index c = 0; c < m; ++c) {
      if (reached[c]) continue;
      for (const Merges& table : tables)
        reach[c] = std::min({reach[c], table[last * m + c], table[c * m + last]}, shorter);
      if (next == no_id || shorter(reach[c], reach[next])) next = c;
    }
    last = next;
  }
  return bridges;
}

}  // namespace fasthclust
