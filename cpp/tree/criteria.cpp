#include "tree/criteria.hpp"

#include <algorithm>
#include <cmath>

namespace fasthclust {
namespace {

// The top node of each cluster in the order of their numbers. Stops once there are more than `most`.
std::vector<Id> cluster_tops(const Hierarchy& tree, std::span<const double> criterion, double threshold, Index most) {
  std::vector<Id> tops;
  std::vector<Id> pending{tree.root()};
  while (!pending.empty() && std::ssize(tops) <= most) {
    const Id node = pending.back();
    pending.pop_back();
    if (tree.is_leaf(node) || criterion[tree.row_of(node)] <= threshold) {
      tops.push_back(node);
      continue;
    }
    const auto children = tree.children(node);
    const bool right_first = tree.is_leaf(children[0]) && !tree.is_leaf(children[1]);
    pending.push_back(children[!right_first]);
    pending.push_back(children[right_first]);
  }
  return tops;
}

}  // namespace

std::vector<double> subtree_maxima(const Hierarchy& tree, std::span<const double> values) {
  std::vector<double> maxima(values.begin(), values.end());
  for (Id row = 0; row < tree.rows(); ++row) {
    for (const Id child : tree.children(tree.node_of(row))) {
      if (!tree.is_leaf(child)) maxima[row] = std::max(maxima[row], maxima[tree.row_of(child)]);
    }
  }
  return maxima;
}

std::vector<Id> clusters_within(const Hierarchy& tree, std::span<const double> criterion, double threshold) {
  std::vector<Id> at_position(tree.leaves());
  Id number = 0;
  for (const Id top : cluster_tops(tree, criterion, threshold, tree.leaves())) {
    std::fill_n(at_position.begin() + tree.begin(top), tree.size(top), ++number);
  }
  std::vector<Id> clusters(tree.leaves());
  for (Id leaf = 0; leaf < tree.leaves(); ++leaf) clusters[leaf] = at_position[tree.begin(leaf)];
  return clusters;
}

double threshold_for_count(const Hierarchy& tree, std::span<const double> criterion, Index most) {
  Id too_low = -1;
  Id enough = tree.rows();
  while (enough - too_low > 1) {
    const Id row = (too_low + enough) / 2;
    (std::ssize(cluster_tops(tree, criterion, criterion[row], most)) > most ? too_low : enough) = row;
  }
  return enough < tree.rows() ? criterion[enough] : infinity;
}

// Children are added before their parent, and the variance comes from the sum of squares, because thresholds such
// as 1 are met exactly and so depend on SciPy's rounding.
void inconsistency(const Hierarchy& tree, Index depth, double* statistics, Team& team) {
  struct Visit {
    Id node;
    Id level;
  };
  team.for_ranges(tree.rows(), 1 << 10, [&](Index begin, Index end, int) {
    std::vector<Visit> pending;
    std::vector<double> heights;
    for (Index row = begin; row < end; ++row) {
      team.checkpoint();
      heights.clear();
      pending.push_back({tree.node_of(static_cast<Id>(row)), 1});
      while (!pending.empty()) {
        const auto [node, level] = pending.back();
        pending.pop_back();
        heights.push_back(tree.height(node));
        if (level >= depth) continue;
        for (const Id child : tree.children(node)) {
          if (!tree.is_leaf(child)) pending.push_back({child, level + 1});
        }
      }
      double sum = 0;
      double squares = 0;
      for (auto height = heights.rbegin(); height != heights.rend(); ++height) {
        sum += *height;
        squares += *height * *height;
      }
      const auto count = static_cast<double>(heights.size());
      const double variance = count > 1 ? (squares - sum * sum / count) / (count - 1) : 0;
      double* out = statistics + 4 * row;
      out[0] = sum / count;
      out[1] = variance > 0 ? std::sqrt(variance) : 0;
      out[2] = count;
      out[3] = variance > 0 ? (heights.front() - out[0]) / out[1] : 0;
    }
    team.report(static_cast<double>(end) / tree.rows());
  });
}

}  // namespace fasthclust
