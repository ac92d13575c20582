#include "graph/listed_linkage.hpp"

#include <algorithm>
#include <cstdint>
#include <queue>
#include <unordered_map>
#include <utility>

#include "graph/cheapest_first.hpp"
#include "support/buffer.hpp"
#include "support/prefetch.hpp"

namespace fasthclust {
namespace {

// The tree so far, and for each of its roots the clusters that are nearer than `absent`.
//
// A link keeps the name that its neighbour had when the list was last read, and the distance to that part of it. These
// rules sum over the pairs of observations in any order, so a later reading can add up the parts.
class LinkedForest {
 public:
  LinkedForest(const ListedPairs& pairs, Update rule)
      : pairs_(pairs),
        rule_(rule),
        nodes_(2 * pairs.size() - 1),
        slots_(nodes_.size()),
        lists_(pairs.size()),
        is_own_(pairs.size()) {
    for (Id x = 0; x < pairs.size(); ++x) {
      nodes_[x] = {x, 1, no_id, 1};
      slots_[x] = x;
    }
  }

  bool is_live(Id x) const { return nodes_[x].parent == x; }
  Id size(Id x) const { return nodes_[x].size; }
  Id slot(Id x) const { return slots_[x]; }
  Merges& merges() { return merges_; }

  std::span<const Link> links(Id x) const { return is_own_[slot(x)] ? lists_[slot(x)] : pairs_.links(x); }

  // The same, to be changed. It must have been updated before.
  std::vector<Link>& own_links(Id x) { return lists_[slot(x)]; }

  // Leaves one link for each neighbour, under its present name.
  void update(Id x) {
    gather(x, x);
    settle(x);
  }

  Id join(const Edge& edge) {
    const auto joined = static_cast<Id>(pairs_.size() + std::ssize(merges_));
    nodes_[joined] = {joined, size(edge.a) + size(edge.b), no_id, 1};
    slots_[joined] = slot(edge.b);
    for (const Id part : {edge.a, edge.b}) nodes_[part] = {joined, size(part), no_id, 0.5};
    for (const Id part : {edge.a, edge.b}) gather(part, joined);
    lists_[slot(edge.a)] = std::vector<Link>();
    settle(joined);
    // Rounding can bring a cluster an ulp closer than its parts.
    merges_.push_back({slot(edge.a), slot(edge.b), std::max(edge.height, merges_.empty() ? 0 : merges_.back().height)});
    return joined;
  }

 private:
  struct Node {
    Id parent;  // itself while it is live, and then any ancestor
    Id size;
    Id sum;       // its place among `sums_`, during a reading
    float share;  // of its parent, under weighted linkage: a power of two
  };
  struct Sum {
    Id neighbor;
    double value;   // weighted, or the greatest
    double weight;  // of the links
    double pairs;   // of observations that they stand for
  };

  // Afterwards the root is the parent of x.
  Id root(Id x) {
    path_.clear();
    for (; !is_live(nodes_[x].parent); x = nodes_[x].parent) path_.push_back(x);
    for (auto below = path_.rbegin(); below != path_.rend(); x = *below++) {
      nodes_[*below].share *= nodes_[x].share;
      nodes_[*below].parent = nodes_[x].parent;
    }
    return nodes_[x].parent;
  }

  double weight(Id x) const { return rule_ == Update::weighted ? nodes_[x].share : static_cast<double>(size(x)); }

  void gather(Id part, Id whole) {
    const std::span<const Link> list = links(part);
    for (const Link& link : list) prefetch(&nodes_[link.neighbor]);
    for (const Link& link : list) prefetch(&nodes_[nodes_[link.neighbor].parent]);
    for (const Link link : list) {
      const Id other = root(link.neighbor);
      if (other == whole) continue;
      if (nodes_[other].sum == no_id) {
        nodes_[other].sum = static_cast<Id>(sums_.size());
        sums_.push_back({other, 0, 0, 0});
      }
      Sum& sum = sums_[nodes_[other].sum];
      const double share = weight(part) * weight(link.neighbor);
      sum.value =
          rule_ == Update::complete ? std::max<double>(sum.value, link.distance) : sum.value + share * link.distance;
      sum.weight += share;
      sum.pairs += static_cast<double>(size(part)) * size(link.neighbor);
    }
  }

  void settle(Id x) {
    std::vector<Link>& list = lists_[slot(x)];
    list.clear();
    if (list.capacity() < sums_.size() || list.capacity() > 2 * sums_.size()) {
      list = std::vector<Link>();
      list.reserve(sums_.size());
    }
    for (const Sum& sum : sums_) {
      nodes_[sum.neighbor].sum = no_id;
      // Counting tells exactly when no pair is absent, so that tiny distances, such as E-values, keep their digits.
      const bool is_whole = sum.pairs == static_cast<double>(size(x)) * size(sum.neighbor);
      const double total = weight(x) * weight(sum.neighbor);
      const double distance = rule_ == Update::complete
                                  ? (is_whole ? sum.value : pairs_.absent())
                                  : sum.value / total + (is_whole ? 0 : (total - sum.weight) / total * pairs_.absent());
      if (distance < pairs_.absent()) list.push_back({sum.neighbor, distance});
    }
    is_own_[slot(x)] = true;
    sums_.clear();
  }

  const ListedPairs& pairs_;
  Update rule_;
  Buffer<Node> nodes_;
  Buffer<Id> slots_;                      // by node: one of its observations
  std::vector<std::vector<Link>> lists_;  // by slot
  std::vector<bool> is_own_;              // by slot: whether that list has replaced the observation's
  std::vector<Sum> sums_;
  std::vector<Id> path_;
  Merges merges_;
};

// Under average linkage a hub would read its long list once for each neighbour that it takes in. But a merge leaves
// (absent - distance) * (the hub's size) as it was for all the other neighbours. So a hub keeps them in a heap by this
// gain, and lists only the other hubs. The distances stay in the lists of those neighbours.
class ListedClusters {
 public:
  ListedClusters(const ListedPairs& pairs, Update rule, Team& team)
      : forest_(pairs, rule),
        absent_(pairs.absent()),
        has_hubs_(rule == Update::average),
        readings_(pairs.size()),
        team_(team) {}

  bool is_live(Id x) const { return forest_.is_live(x); }
  Merges take_merges() { return std::move(forest_.merges()); }

  Edge cheapest_edge(Id x) {
    read(x);
    return search(x);
  }

  Edge merge(const Edge& edge) {
    const auto [small, large] = std::minmax({edge.a, edge.b}, [this](Id x, Id y) { return weight(x) < weight(y); });
    if (!is_hub(large) && 4 * forest_.links(small).size() >= forest_.links(large).size())
      readings_[forest_.slot(large)] = 0;
    std::vector<Id> nearer;  // to a hub, by this merge
    if (is_hub(small)) {
      for (Gains gains = std::move(hubs_.extract(forest_.slot(small)).mapped()); !gains.empty(); gains.pop()) {
        if (is_live(gains.top().second)) nearer.push_back(gains.top().second);
      }
    } else if (is_hub(large)) {
      forest_.update(small);
      introduce_to_hubs(small);
    }
    const Id joined = forest_.join({small, large, edge.height});
    team_.report(static_cast<double>(forest_.merges().size()) / static_cast<double>(readings_.size()));
    if (is_hub(joined)) {
      std::erase_if(forest_.own_links(joined), [&](const Link& link) {
        if (!is_hub(link.neighbor)) nearer.push_back(Id{link.neighbor});
        return !is_hub(link.neighbor);
      });
      for (const Id other : nearer) add_to_hub(joined, other, distance_to_hub(other, joined));
    } else {
      for (const Link link : hubs_.empty() ? std::span<const Link>() : forest_.links(joined)) {
        if (is_hub(link.neighbor)) add_to_hub(link.neighbor, joined, link.distance);
      }
      count_reading(joined);
    }
    return search(joined);
  }

 private:
  // A neighbour may have several entries, of which the latest has the greatest gain.
  using Gains = std::priority_queue<std::pair<double, Id>>;

  static constexpr std::size_t long_list = 1024;
  static constexpr std::uint8_t readings_of_hub = 32;

  bool is_hub(Id x) const { return readings_[forest_.slot(x)] == readings_of_hub; }

  std::pair<bool, std::size_t> weight(Id x) const {
    return {is_hub(x), is_hub(x) ? hubs_.at(forest_.slot(x)).size() : forest_.links(x).size()};
  }

  void add_to_hub(Id x, Id neighbor, double distance) {
    hubs_[forest_.slot(x)].emplace((1 - distance / absent_) * forest_.size(x), neighbor);
  }

  void introduce_to_hubs(Id x) {
    for (const Link link : forest_.links(x)) {
      if (is_hub(link.neighbor)) forest_.own_links(link.neighbor).push_back({x, link.distance});
    }
  }

  // The list of x is up to date.
  void count_reading(Id x) {
    if (!has_hubs_ || is_hub(x) || forest_.links(x).size() < long_list) return;
    if (++readings_[forest_.slot(x)] < readings_of_hub) return;
    hubs_.try_emplace(forest_.slot(x));
    introduce_to_hubs(x);
    std::erase_if(forest_.own_links(x), [&](const Link& link) {
      if (!is_hub(link.neighbor)) add_to_hub(x, link.neighbor, link.distance);
      return !is_hub(link.neighbor);
    });
  }

  void read(Id x) {
    team_.checkpoint();
    forest_.update(x);
    count_reading(x);
  }

  double distance_to_hub(Id x, Id hub) {
    read(x);
    for (const Link link : forest_.links(x)) {
      if (link.neighbor == hub) return link.distance;
    }
    return absent_;
  }

  Edge search(Id x) {
    Edge best{no_id, x, absent_};
    if (is_hub(x)) search_heap(x, best);
    for (const Link link : forest_.links(x)) {
      if (link.neighbor < x) keep_cheaper(best, link.neighbor, link.distance);
    }
    return best;
  }

  // Gains cannot tell tiny distances apart, so all of those are compared.
  void search_heap(Id x, Edge& best) {
    Gains& gains = hubs_.at(forest_.slot(x));
    std::vector<Gains::value_type> seen;
    for (double distance = 0; distance < 0x1p-30 * absent_ && !gains.empty(); gains.pop()) {
      const Id other = gains.top().second;
      if (!is_live(other)) continue;
      keep_cheaper(best, other, distance = distance_to_hub(other, x));
      seen.push_back(gains.top());
    }
    for (const auto& entry : seen) gains.push(entry);
  }

  LinkedForest forest_;
  double absent_;
  bool has_hubs_;                       // Under the other rules, the edges of a hub soon fade to `absent`.
  std::vector<std::uint8_t> readings_;  // by slot: of a long list, since the last merge with one of a like length
  std::unordered_map<Id, Gains> hubs_;  // by slot
  Team& team_;
};

}  // namespace

Merges link_listed_pairs(const ListedPairs& pairs, Edges edges, Update rule, Team& team) {
  if (rule == Update::single) return spanning_forest(pairs.size(), std::move(edges), team);
  edges = cheapest_edges(pairs.size(), edges);
  ListedClusters clusters(pairs, rule, team);
  merge_cheapest_first(clusters, edges, team);
  return clusters.take_merges();
}

}  // namespace fasthclust
