#pragma once

#include <cstdint>
#include <vector>

#include "formulas/lance_williams.hpp"
#include "graph/edges.hpp"
#include "support/packed_double.hpp"

namespace fasthclust {

// As `contract_edges`, for a graph in which a typical observation has an edge to a good share of all the others.
//
// A merge reads the edges of both its parts in sequence, and tells no neighbour. A neighbour catches up when it is next
// read, by repeating on its own edges the merges that their far ends have been through.
class DenseContraction {
 public:
  static constexpr double most_bytes_per_edge = 40;

  DenseContraction(Index size, Update rule, Team& team);

  void add(const Edges& edges);
  Merges run();

  // For `merge_cheapest_first`.
  bool is_live(Id x) const { return parents_[x] == no_id; }
  Edge cheapest_edge(Id x);
  Edge merge(const Edge& edge);

 private:
  struct Link {
    PackedDouble cost;
    Id other = no_id;
  };

  void catch_up(std::vector<Link>& links);
  Edge cheapest_listed(Id x) const;
  void mark(Id x, double cost);
  bool is_marked(Id x) const { return (marks_[x / 64] >> x % 64 & 1) != 0; }

  Index size_;
  Update rule_;
  Team& team_;
  Merges merges_;
  // By node.
  std::vector<std::vector<Link>> links_;
  std::vector<Id> parents_;
  std::vector<Id> sizes_;
  std::vector<Id> members_;    // one of each
  std::vector<double> costs_;  // of the edges that are being worked on, whose far ends are marked
  std::vector<std::uint64_t> marks_;
};

}  // namespace fasthclust
