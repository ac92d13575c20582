#include "graph/dense_contraction.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "graph/cheapest_first.hpp"
#include "graph/contraction.hpp"

namespace fasthclust {

DenseContraction::DenseContraction(Index size, Update rule, Team& team)
    : size_(size),
      rule_(rule),
      team_(team),
      links_(2 * size),
      parents_(2 * size, no_id),
      sizes_(2 * size, 1),
      members_(2 * size),
      costs_(2 * size),
      marks_(ceil_div(2 * size, 64)) {
  std::iota(members_.begin(), members_.end(), 0);
}

void DenseContraction::add(const Edges& edges) {
  // Each thread fills the lists of its own observations.
  const int shares = team_.size();
  team_.for_each_share(shares, [&](int share) {
    const auto is_own = [&](Id x) { return x >= size_ * share / shares && x < size_ * (share + 1) / shares; };
    for (const Edge& edge : edges) {
      team_.checkpoint();
      if (is_own(edge.a)) links_[edge.a].push_back({edge.height, edge.b});
      if (is_own(edge.b)) links_[edge.b].push_back({edge.height, edge.a});
    }
  });
}

Merges DenseContraction::run() {
  Edges cheapest(size_);
  team_.for_ranges(size_, 256, [&](Index begin, Index end, int) {
    for (auto x = static_cast<Id>(begin); x < end; ++x) cheapest[x] = cheapest_listed(x);
  });
  std::erase_if(cheapest, [](const Edge& edge) { return edge.a == no_id; });
  merge_cheapest_first(*this, cheapest, team_);
  return std::move(merges_);
}

Edge DenseContraction::cheapest_edge(Id x) {
  catch_up(links_[x]);
  return cheapest_listed(x);
}

Edge DenseContraction::cheapest_listed(Id x) const {
  Edge best{no_id, x, infinity};
  for (const Link link : links_[x]) {
    if (link.cost <= best.height && link.other < x) keep_cheaper(best, link.other, link.cost);
  }
  return best;
}

void DenseContraction::mark(Id x, double cost) {
  marks_[x / 64] |= std::uint64_t{1} << x % 64;
  costs_[x] = cost;
}

// A node is younger than its parts, so in the order of the nodes each has its final cost when its turn comes.
void DenseContraction::catch_up(std::vector<Link>& links) {
  auto end = links.begin();
  Index first_word = std::ssize(marks_);
  for (const Link link : links) {
    if (is_live(link.other)) {
      *end++ = link;
    } else {
      mark(link.other, link.cost);
      first_word = std::min<Index>(first_word, link.other / 64);
    }
  }
  for (Index word = first_word; word < ceil_div(size_ + std::ssize(merges_), 64); ++word) {
    while (marks_[word] != 0) {
      const auto x = static_cast<Id>(64 * word + std::countr_zero(marks_[word]));
      marks_[word] &= marks_[word] - 1;
      if (const Id parent = parents_[x]; parent == no_id) {
        *end++ = {costs_[x], x};
      } else if (is_marked(parent)) {
        costs_[parent] =
            parallel_cost(rule_, costs_[parent], costs_[x], static_cast<double>(sizes_[x]) / sizes_[parent]);
      } else {
        mark(parent, costs_[x]);
      }
    }
  }
  links.erase(end, links.end());
}

Edge DenseContraction::merge(const Edge& edge) {
  std::vector<Link> older = std::move(links_[edge.a]);
  std::vector<Link> younger = std::move(links_[edge.b]);
  catch_up(older);
  catch_up(younger);
  const auto joined = static_cast<Id>(size_ + std::ssize(merges_));
  parents_[edge.a] = parents_[edge.b] = joined;
  sizes_[joined] = sizes_[edge.a] + sizes_[edge.b];
  members_[joined] = members_[edge.a];
  merges_.push_back({members_[edge.a], members_[edge.b], edge.height});
  team_.report(static_cast<double>(merges_.size()) / static_cast<double>(size_));

  const double share = static_cast<double>(sizes_[edge.b]) / sizes_[joined];
  for (const Link link : younger) mark(link.other, link.cost);
  std::vector<Link>& links = links_[joined];
  links.reserve(older.size() + younger.size());
  for (const Link link : older) {
    if (link.other == edge.b) continue;
    links.push_back(
        {is_marked(link.other) ? parallel_cost(rule_, link.cost, costs_[link.other], share) : double{link.cost},
         link.other});
    marks_[link.other / 64] &= ~(std::uint64_t{1} << link.other % 64);
  }
  for (const Link link : younger) {
    if (link.other != edge.a && is_marked(link.other)) links.push_back(link);
    marks_[link.other / 64] &= ~(std::uint64_t{1} << link.other % 64);
  }
  return cheapest_listed(joined);
}

}  // namespace fasthclust
