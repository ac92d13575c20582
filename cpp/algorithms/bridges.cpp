#include "algorithms/bridges.hpp"

#include <algorithm>
#include <vector>

#include "support/union_find.hpp"

namespace fasthclust {
namespace {

constexpr Merge no_edge{no_id, no_id, infinity};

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

std::optional<Merges> find_bridges(const CheckedView& view, const Merges& forest, Index most_ties, Team& team) {
  const Index m = view.size() - std::ssize(forest);
  if (m == 1) return Merges();
  const std::vector<Id> component = number_components(view.size(), forest);
  std::vector<Merges> tables(team.size(), Merges(m * m, no_edge));
  std::vector<Merges> ties(team.size());
  view.for_each_run(team, [&](Id row, Id begin, std::span<const double> values, int thread) {
    Merge* shortest = &tables[thread][component[row] * m];
    const Id* components = &component[begin];
    for (Index k = 0; k < std::ssize(values); ++k) {
      Merge& edge = shortest[components[k]];
      if (values[k] <= edge.height) [[unlikely]] {
        if (values[k] == edge.height && components[k] != component[row] && std::ssize(ties[thread]) <= most_ties) {
          ties[thread].push_back(edge);
        }
        edge = {row, static_cast<Id>(begin + k), values[k]};
      }
    }
  });

  if (std::ranges::any_of(ties, [&](const Merges& own) { return std::ssize(own) > most_ties; })) return std::nullopt;

  // Prim's algorithm on the components gives the lengths of the bridges.
  std::vector<double> lengths;
  std::vector<double> reach(m, infinity);
  std::vector<bool> reached(m, false);
  for (Index last = 0; std::ssize(lengths) < m - 1; lengths.push_back(reach[last])) {
    reached[last] = true;
    Index next = no_id;
    for (Index c = 0; c < m; ++c) {
      if (reached[c]) continue;
      for (const Merges& table : tables) {
        reach[c] = std::min({reach[c], table[last * m + c].height, table[c * m + last].height});
      }
      if (next == no_id || reach[c] < reach[next]) next = c;
    }
    last = next;
  }
  std::ranges::sort(lengths);
  Merges bridges;
  const auto may_be_bridge = [&](const Merge& edge) {
    return edge.height <= lengths.back() && std::ranges::binary_search(lengths, edge.height);
  };
  for (const auto* lists : {&tables, &ties}) {
    for (const Merges& edges : *lists) std::ranges::copy_if(edges, std::back_inserter(bridges), may_be_bridge);
  }
  return bridges;
}

}  // namespace fasthclust
