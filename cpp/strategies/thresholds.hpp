// Every number by which the plan chooses. Most lie where the times of two strategies cross, which
// benchmarks/thresholds.py measures again. None depends on the machine, so an input always takes the same route.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/types.hpp"

namespace fasthclust::thresholds {

// ---- Ties

// With more observations than this, a strategy in linear memory may break ties its own way.
inline constexpr Index most_rows_in_peer_order = 65'536;

// Replaying may take as long as the row pool would for the whole job. Both are in nanoseconds.
inline double replay_budget(Index n, double cost) { return 1e6 + (2 + cost) * static_cast<double>(pair_count(n)); }

// They have a few times as many pairs as the tree has heights, so ties that it would meet are likely to show.
inline Index rows_to_try_for_ties(Index n) { return std::min(n, static_cast<Index>(2.5 * std::sqrt(n))); }

// SciPy's heap keeps copies apart, and each of them meets all the others several times. Beyond this the row pool is
// quicker, or, where that needs much memory, the budget would run out.
inline Index most_pairs_of_copies_in_heap(Index n) { return pair_count(n) / (n <= 10'000 ? 250 : 80); }

// Of the edges that tie in single linkage.
inline Index most_tied_edges(Index n) { return 1000 + 64 * n; }

// ---- Matrices

inline constexpr Index most_rows_in_square = 320;
inline constexpr double most_nanoseconds_in_square = 1e6;  // as it uses one thread

// Nanoseconds a pair, above which the row pool is quicker on stored distances than on computed ones.
inline constexpr double costly_pair = 2.8;
inline constexpr double costly_pair_for_single = 5;
inline constexpr double costly_pair_in_square = 15;

// Two passes over all pairs beat Prim's one if that jumps about in a matrix, or reads points from beyond the cache.
inline constexpr Index fewest_stored_rows_for_two_passes = 2200;
inline constexpr double least_row_nanoseconds_for_two_passes = 4e4;
inline Index nearest_graph_length(Index n) { return n > 20'000 ? 10 : 4; }
inline Index most_components_to_bridge(Index n) { return std::clamp<Index>(n / 8, 2, 1024); }

// ---- Sparse input

inline constexpr Index fewest_rows_for_inverted_index = 10'000;
inline constexpr double costly_sparse_pair = 8;  // The chain measures a pair several times, and the row pool once.

// A component of a list of pairs that is this small is filled in, so that its ties fall as the peer's do. Together they
// take a second or two at most.
inline constexpr Index most_rows_filled_in_at_once = 2048;
inline constexpr Index most_rows_in_filled_component = 8192;
inline Index most_rows_filled_in(Index n) { return std::min(most_rows_in_filled_component, (Index{1} << 28) / n); }

// ---- Points

// A k-d tree prunes well while the points far outnumber the corners of a box. On real principal components it wins
// with more features than these, and on pure noise it needs fewer.
inline double most_features_in_tree(Index n) { return std::log2(n) / 2 + 4; }
inline double most_features_in_tree_of_sets(Index n) { return std::log2(n) - 5; }

// Below these the row pool is quicker than an index.
inline Index fewest_rows_for_tree(Index features, bool closed_form) { return (closed_form ? 250 : 600) * features; }
inline constexpr Index fewest_rows_for_lists = 3000;
inline constexpr Index fewest_rows_for_lists_in_complete = 9000;
inline constexpr Index fewest_rows_for_lists_in_average = 25'000;  // on Euclidean distances

// Prim's algorithm measures each pair once. R's order takes several passes, so that an index pays much sooner.
inline Index fewest_rows_for_spanning_tree(Index features, bool in_tree, bool follows_r) {
  if (in_tree) return follows_r ? most_rows_in_square : fewest_rows_for_tree(features, true);
  return std::clamp((follows_r ? 20'000 : 100'000) / features, most_rows_in_square, fewest_rows_for_lists);
}

inline constexpr Index list_length = 24;
inline constexpr Index list_length_for_single = 8;
inline constexpr Index later_list_length_for_sets = 96;

// ---- From sets of points to a contracted matrix

inline constexpr Index most_stored_clusters = 20'000;
inline constexpr Index fewest_stored_clusters = 2000;

// With this share of all pairs within clusters, a few have grown so large that measuring them anew costs too much.
inline double contracted_share(bool in_tree) { return in_tree ? 1.0 / 4 : 1.0 / 16; }

inline Index contracted_size(Index n, Index features, bool in_tree, bool complete) {
  const Index size =
      !in_tree        ? std::min(complete ? std::max(n / 8, std::min<Index>(n / 4, 5000)) : n / 5, most_stored_clusters)
      : features <= 3 ? std::min<Index>(n / 16, 4096)
                      : std::min<Index>(n / 5, 8192);
  return std::max<Index>(size, 2);
}

// With this many points for each corner of a box, complete linkage prunes its way to the root.
inline constexpr double points_per_corner_to_prune = 1000;

}  // namespace fasthclust::thresholds
