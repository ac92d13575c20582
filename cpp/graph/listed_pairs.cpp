#include "graph/listed_pairs.hpp"

#include <algorithm>
#include <utility>

#include "support/resources.hpp"

namespace fasthclust {
namespace {

class ListedColumns final : public Columns {
 public:
  ListedColumns(const ListedPairs& pairs, std::span<const Id> ids) : pairs_(pairs) {
    for (Index c = 0; c < std::ssize(ids); ++c) places_.emplace_back(ids[c], static_cast<Id>(c));
    std::ranges::sort(places_);
  }

  void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const override {
    for (const Id row : rows) {
      std::fill_n(out, end - begin, pairs_.absent());
      auto place = places_.begin();
      for (const Link link : pairs_.links(row)) {
        if (place == places_.end()) break;
        if (link.neighbor < place->first) continue;
        place = std::lower_bound(place, places_.end(), std::pair(Id{link.neighbor}, Id{0}));
        for (; place != places_.end() && place->first == link.neighbor; ++place) {
          if (place->second >= begin && place->second < end) out[place->second - begin] = link.distance;
        }
      }
      out += stride;
    }
  }

 private:
  const ListedPairs& pairs_;
  std::vector<std::pair<Id, Id>> places_;  // each observation and its column, sorted
};

}  // namespace

ListedPairs::ListedPairs(const Entries& entries, double absent, double tolerance, Team& team) : absent_(absent) {
  Edges edges = sorted_edges(entries, team);
  for (Index k = 1; k < std::ssize(edges); ++k) {
    const Edge& edge = edges[k];
    const bool repeats = edge.a == edges[k - 1].a && edge.b == edges[k - 1].b;
    if (repeats && edge.height - edges[k - 1].height > tolerance) throw BadPair(edge.a, edge.b, edge.height);
  }
  std::erase_if(edges, [&](const Edge& edge) { return edge.height >= absent; });
  drop_repeats(edges);
  count_ = std::ssize(edges);
  require_memory(2 * sizeof(Link) * static_cast<double>(count_) + 48 * static_cast<double>(entries.size));
  links_ = adjacency_lists<Link>(entries.size, edges, team,
                                 [](Id other, const Edge& edge) { return Link{other, edge.height}; });
}

double ListedPairs::pair(Id i, Id j) const {
  const auto found = std::ranges::lower_bound(links_[i], j, {}, [](const Link& link) { return link.neighbor; });
  return found != links_[i].end() && found->neighbor == j ? double{found->distance} : absent_;
}

std::unique_ptr<Columns> ListedPairs::columns(std::span<const Id> ids) const {
  return std::make_unique<ListedColumns>(*this, ids);
}

Edges ListedPairs::edges(Team& team) const {
  require_memory(sizeof(Edge) * static_cast<double>(count_));
  Edges edges;
  edges.reserve(count_);
  for (Id x = 0; x < size(); ++x) {
    team.checkpoint();
    for (const Link& link : links_[x]) {
      if (x < link.neighbor) edges.push_back({x, link.neighbor, link.distance});
    }
  }
  return edges;
}

}  // namespace fasthclust
