// A route from dissimilarities to merges. Each has a file of its own, and plan.cpp lists them in order.
#pragma once

#include <variant>

#include "distance/checked_view.hpp"
#include "strategies/options.hpp"

namespace fasthclust {

// The input and the options, and what follows from them.
struct Job {
  Job(const CheckedView& view, const Options& options);

  const Dissimilarities& source;
  const Options& options;
  Index n;
  Update rule;   // in its linear form
  bool squares;  // whether that form takes the squares of the dissimilarities
  bool keeps_peer_order;
  bool follows_r;
  Update peer_rule;  // the peer applies this to the values of `view`
  CheckedView view;
  Cut cut;  // in those values, and a little beyond what was asked for
};

// Completes "It was not used because ...". Null if there is none.
using Reason = const char*;

// The merges, in the order of the rows of the linkage matrix and in the values of the job's view. Or else why the
// strategy has declined.
using Outcome = std::variant<Merges, Reason>;

struct Strategy {
  const char* name;
  Reason (*cannot)(const Job& job);      // why it cannot give the tree
  Reason (*should_not)(const Job& job);  // why another is quicker
  double (*most_bytes)(const Job& job);
  Outcome (*run)(const Job& job, Team& team);
};

extern const Strategy listed_pairs_strategy;
extern const Strategy small_square_strategy;
extern const Strategy spanning_tree_strategy;
extern const Strategy rounds_strategy;
extern const Strategy untied_strategy;
extern const Strategy chain_strategy;
extern const Strategy heap_strategy;
extern const Strategy closest_pairs_strategy;
extern const Strategy sparse_chain_strategy;
extern const Strategy two_passes_strategy;
extern const Strategy components_strategy;
extern const Strategy row_pool_strategy;

}  // namespace fasthclust
