#include "graph/edges.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "support/resources.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

// Whether the ends were in different sets. The root of a set is its lowest member.
bool unite(UnionFind& sets, const Edge& edge) {
  const Id a = sets.find(edge.a);
  const Id b = sets.find(edge.b);
  if (a != b) sets.attach(std::max(a, b), std::min(a, b));
  return a != b;
}

}  // namespace

Edges sorted_edges(const Entries& entries, Team& team) {
  require_memory(sizeof(Edge) * static_cast<double>(entries.rows.size()));
  const auto for_each_edge = [&](const auto& see) {
    for (Index k = 0; k < std::ssize(entries.rows); ++k) {
      team.checkpoint();
      const auto [a, b] = std::minmax(entries.rows[k], entries.columns[k]);
      if (a != b) see(Edge{a, b, entries.values.empty() ? 0 : entries.values[k]});
    }
  };
  std::vector<Index> starts(entries.size + 2);
  for_each_edge([&](const Edge& edge) { ++starts[edge.a + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Edges edges(starts.back());
  for_each_edge([&](const Edge& edge) { edges[starts[edge.a + 1]++] = edge; });
  team.for_ranges(entries.size, 256, [&](Index begin, Index end, int) {
    for (Index a = begin; a < end; ++a) {
      std::sort(edges.begin() + starts[a], edges.begin() + starts[a + 1],
                [](const Edge& x, const Edge& y) { return std::tie(x.b, x.height) < std::tie(y.b, y.height); });
    }
  });
  return edges;
}

void drop_repeats(Edges& edges) {
  const auto repeats =
      std::ranges::unique(edges, [](const Edge& x, const Edge& y) { return x.a == y.a && x.b == y.b; });
  edges.erase(repeats.begin(), repeats.end());
  edges.shrink_to_fit();
}

Components::Components(Index size, const Edges& edges, Team& team) : labels_(size), members_(size), starts_(2) {
  UnionFind sets(size);
  for (const Edge& edge : edges) {
    team.checkpoint();
    unite(sets, edge);
  }
  for (Id x = 0; x < size; ++x) {
    if (sets.is_root(x)) starts_.push_back(0);
    labels_[x] = sets.is_root(x) ? static_cast<Id>(starts_.size() - 3) : labels_[sets.find(x)];
    ++starts_[labels_[x] + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (Id x = 0; x < size; ++x) members_[starts_[labels_[x] + 1]++] = x;
  starts_.pop_back();
}

Merges spanning_forest(Index size, Edges edges, Team& team) {
  sort_by_height(edges, team);
  UnionFind sets(size);
  Merges merges;
  for (const Edge& edge : edges) {
    team.checkpoint();
    if (unite(sets, edge)) merges.push_back(edge);
  }
  return merges;
}

}  // namespace fasthclust
