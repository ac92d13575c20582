#include "tree/dynamic_cut.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "tree/cluster_distances.hpp"
#include "tree/cuts.hpp"

namespace fasthclust {
namespace {

struct Limits {
  Limits(std::span<const double> rising_heights, const DynamicCut& settings) : min_size(settings.min_size) {
    constexpr std::array scatter_shares{0.64, 0.73, 0.82, 0.91, 0.95};
    const double share = scatter_shares.at(settings.deep_split);
    const double reference_merge = std::max(std::nearbyint(0.05 * static_cast<double>(rising_heights.size())), 1.0);
    const double highest = rising_heights.back();
    bottom = rising_heights[static_cast<std::size_t>(reference_merge) - 1];
    top = std::min(settings.top.value_or(0.99 * (highest - bottom) + bottom), highest);
    greatest_scatter = bottom + share * (top - bottom);
    least_gap = (1 - share) * 3 / 4 * (top - bottom);
  }

  Index min_size;
  double bottom;  // No branches part below this height.
  double top;
  double greatest_scatter;
  double least_gap;
};

// A basic branch may become a cluster. A composite one holds several that may, and has no members of its own.
struct Branch {
  Id node = no_id;              // at which it began
  std::vector<Id> members{};    // NOLINT(readability-redundant-member-init): in the order in which they joined
  double parted_at = infinity;  // the height at which it went into a composite branch
  std::optional<double> scatter = std::nullopt;  // of `members`, once it is known

  bool is_basic() const { return !members.empty(); }
};

// What the first stage finds. Clusters are in the order in which their branches began.
struct Detection {
  std::vector<Branch> clusters;
  std::vector<Id> hangs_on;     // for each leaf, the node at which its composite branch began, or `no_id`
  std::vector<Id> small_group;  // for each leaf, the branch that was too small but otherwise sound, or `no_id`
};

// Goes up the tree, and lets a branch that would make a poor cluster be absorbed by the one that it meets.
class BranchWalk {
 public:
  BranchWalk(const Hierarchy& tree, const Dissimilarities& source, const Limits& limits, const Team& team)
      : tree_(tree), source_(source), limits_(limits), team_(team), branch_of_row_(tree.rows()) {
    found_.hangs_on.assign(tree.leaves(), no_id);
    found_.small_group.assign(tree.leaves(), no_id);
  }

  void merge(Id node) {
    // The order of the children must not matter, so it is R's: the smaller id first.
    const auto children = tree_.children(node);
    const auto [first, second] = std::ranges::minmax(children);
    Id& result = branch_of_row_[tree_.row_of(node)];
    if (tree_.is_leaf(second)) {
      result = begin_branch(node, {first, second});
    } else if (tree_.is_leaf(first)) {
      result = branch_of(second);
      absorb(std::array{first}, branches_[result]);
    } else {
      const bool swap = tree_.size(second) < tree_.size(first);
      result = meet(branch_of(swap ? second : first), branch_of(swap ? first : second), node);
    }
  }

  Detection finish() {
    for (Branch& branch : branches_) {
      if (branch.is_basic() && std::ssize(branch.members) >= limits_.min_size &&
          scatter(branch) < limits_.greatest_scatter &&
          std::min(branch.parted_at, limits_.top) - scatter(branch) > limits_.least_gap) {
        found_.clusters.push_back(std::move(branch));
      }
    }
    return std::move(found_);
  }

 private:
  Id branch_of(Id node) const { return branch_of_row_[tree_.row_of(node)]; }

  Id begin_branch(Id node, std::vector<Id> members) {
    branches_.push_back({node, std::move(members)});
    return static_cast<Id>(branches_.size()) - 1;
  }

  // The mean distance within the branch's core, which is its earliest members.
  double scatter(Branch& branch) const {
    if (branch.scatter) return *branch.scatter;
    const auto size = static_cast<double>(branch.members.size());
    const double base = static_cast<double>(limits_.min_size) / 2 + 1;
    const auto core = static_cast<Index>(size > base ? base + std::sqrt(size - base) : size);
    double sum = 0;
    for (Index i = 1; i < core; ++i) {
      team_.checkpoint();
      for (Index j = 0; j < i; ++j) sum += finite_distance(source_, branch.members[i], branch.members[j]);
    }
    return branch.scatter.emplace(sum / static_cast<double>(pair_count(core)));
  }

  void absorb(std::span<const Id> leaves, Branch& into) {
    if (into.is_basic()) {
      into.members.insert(into.members.end(), leaves.begin(), leaves.end());
      into.scatter.reset();
    } else {
      for (const Id leaf : leaves) found_.hangs_on[leaf] = into.node;
    }
  }

  // Returns the branch that goes on from `node`.
  Id meet(Id smaller, Id larger, Id node) {
    const double height = tree_.height(node);
    for (const auto& [tested, other] : {std::pair(smaller, larger), std::pair(larger, smaller)}) {
      Branch& branch = branches_[tested];
      if (!branch.is_basic()) continue;
      const bool is_sound =
          scatter(branch) <= limits_.greatest_scatter && height - scatter(branch) >= limits_.least_gap;
      if (is_sound && std::ssize(branch.members) >= limits_.min_size && height >= limits_.bottom) continue;
      const std::vector<Id> members = std::exchange(branch.members, {});
      if (is_sound) {
        for (const Id leaf : members) found_.small_group[leaf] = std::max(found_.small_group[leaf], tested);
      }
      absorb(members, branches_[other]);
      return other;
    }
    branches_[smaller].parted_at = branches_[larger].parted_at = height;
    return begin_branch(node, {});
  }

  const Hierarchy& tree_;
  const Dissimilarities& source_;
  const Limits& limits_;
  const Team& team_;
  std::vector<Id> branch_of_row_;
  std::vector<Branch> branches_;
  Detection found_;
};

// The second stage: each leftover observation, and each small group as a whole, looks for its nearest cluster.
class Assignment {
 public:
  Assignment(const Hierarchy& tree, const Detection& found, std::span<const Id> labels, Assign assign)
      : by_position_(found.clusters.size()) {
    // In the leaf order, the clusters under a composite branch are consecutive.
    const auto position = [&](Id cluster) { return tree.begin(found.clusters[cluster].node); };
    std::iota(by_position_.begin(), by_position_.end(), 0);
    std::ranges::sort(by_position_, {}, position);
    for (const Id cluster : by_position_) std::ranges::sort(clusters_.emplace_back(found.clusters[cluster].members));
    const auto clusters_before = [&](Id place) {
      return std::ranges::lower_bound(by_position_, place, {}, position) - by_position_.begin();
    };

    std::map<Id, std::size_t> unit_of_group;
    for (Id leaf = 0; leaf < tree.leaves(); ++leaf) {
      const Id node = assign == Assign::any ? tree.root() : found.hangs_on[leaf];
      if (labels[leaf] != no_id || node == no_id) continue;
      const Range range{clusters_before(tree.begin(node)), clusters_before(tree.end(node))};
      if (range.first == range.second) continue;
      const Id group = found.small_group[leaf];
      const auto unit = group == no_id ? units_.size() : unit_of_group.try_emplace(group, units_.size()).first->second;
      if (unit == units_.size()) units_.push_back({range, {}});
      units_[unit].members.push_back(leaf);
    }
    std::ranges::stable_sort(units_, {}, &Unit::range);
  }

  // A unit joins its nearest cluster if the mean distance is under `top`, or under the cluster's diameter.
  void apply(const Dissimilarities& source, double top, std::span<Id> labels, Team& team) {
    if (units_.empty()) return;
    const ClusterDistances distances(source, clusters_, team);
    const auto batches = make_batches();
    team.begin_stage(0.8);
    team.for_each(std::ssize(batches), [&](Index task, int) {
      find_nearest(batches[task], distances, team);
      team.report(static_cast<double>(task) / static_cast<double>(batches.size()));
    });
    team.begin_stage(1);
    const auto diameters = needed_diameters(top, distances, team);
    for (const Unit& unit : units_) {
      if (unit.distance >= top && unit.distance >= diameters[unit.nearest]) continue;
      for (const Id leaf : unit.members) labels[leaf] = by_position_[unit.nearest];
    }
  }

 private:
  using Range = std::pair<Index, Index>;  // of `clusters_`
  struct Unit {
    Range range;
    std::vector<Id> members;
    Id nearest = no_id;
    double distance = infinity;
  };

  // Runs of units with the same range, of about one strip of rows each.
  std::vector<std::span<Unit>> make_batches() {
    std::vector<std::span<Unit>> batches;
    for (auto begin = units_.begin(), end = begin; begin != units_.end(); begin = end) {
      for (Index rows = 0; end != units_.end() && end->range == begin->range && rows < ClusterDistances::strip_rows;
           ++end) {
        rows += std::ssize(end->members);
      }
      batches.emplace_back(begin, end);
    }
    return batches;
  }

  void find_nearest(std::span<Unit> batch, const ClusterDistances& distances, const Team& team) const {
    const auto [first, last] = batch.front().range;
    const Index count = last - first;
    std::vector<Id> rows;
    std::vector<Index> unit_of_row;
    for (Index unit = 0; unit < std::ssize(batch); ++unit) {
      rows.insert(rows.end(), batch[unit].members.begin(), batch[unit].members.end());
      unit_of_row.resize(rows.size(), unit);
    }
    std::vector<double> totals(batch.size() * count);
    for (Index begin = 0; begin < std::ssize(rows); begin += 2 * ClusterDistances::strip_rows) {
      const Index length = std::min(2 * ClusterDistances::strip_rows, std::ssize(rows) - begin);
      const auto sums = distances.sums(std::span(rows).subspan(begin, length), first, last, team);
      for (Index r = 0; r < length; ++r) {
        for (Index k = 0; k < count; ++k) totals[unit_of_row[begin + r] * count + k] += sums[r * count + k];
      }
    }
    for (const double* total = totals.data(); Unit& unit : batch) {
      for (auto cluster = static_cast<Id>(first); cluster < last; ++cluster) {
        const double mean = *total++ / static_cast<double>(unit.members.size() * clusters_[cluster].size());
        if (unit.nearest == no_id ||
            std::pair(mean, by_position_[cluster]) < std::pair(unit.distance, by_position_[unit.nearest])) {
          unit.nearest = cluster;
          unit.distance = mean;
        }
      }
    }
  }

  // The greatest mean distance from a member to the others, for the clusters where that decides something.
  std::vector<double> needed_diameters(double top, const ClusterDistances& distances, Team& team) const {
    std::set<Id> needed;
    for (const Unit& unit : units_) {
      if (unit.distance >= top) needed.insert(unit.nearest);
    }
    const auto means = distances.means_within(std::vector(needed.begin(), needed.end()), team);
    std::vector<double> diameters(clusters_.size(), -infinity);
    for (const Id cluster : needed) {
      for (const Id member : clusters_[cluster]) diameters[cluster] = std::max(diameters[cluster], means[member]);
    }
    return diameters;
  }

  std::vector<Id> by_position_;            // the detected clusters from left to right
  std::vector<std::vector<Id>> clusters_;  // their members, in that order
  std::vector<Unit> units_;
};

void number_by_size(std::span<Id> labels, std::size_t count) {
  std::vector<Id> sizes(count);
  for (const Id label : labels) {
    if (label != no_id) ++sizes[label];
  }
  std::vector<Id> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](Id cluster) { return sizes[cluster]; });
  std::vector<Id> numbers(count);
  for (Id number = 0; const Id cluster : order) numbers[cluster] = ++number;
  for (Id& label : labels) label = label == no_id ? 0 : numbers[label];
}

}  // namespace

std::vector<Id> dynamic_cut(const Hierarchy& tree, const Dissimilarities& source, const DynamicCut& settings,
                            Team& team) {
  std::vector<Id> nodes(tree.rows());
  std::vector<double> heights(tree.rows());
  for (Id node = tree.leaves(); const Id turn : merge_turns(tree, TiedMerges::by_row)) {
    heights[turn] = tree.height(node);
    nodes[turn] = node++;
  }
  const Limits limits(heights, settings);
  nodes.resize(std::ranges::upper_bound(heights, limits.top) - heights.begin());
  if (std::ssize(nodes) < settings.min_size) nodes.clear();

  BranchWalk walk(tree, source, limits, team);
  for (const Id node : nodes) walk.merge(node);
  const Detection found = walk.finish();

  std::vector<Id> labels(tree.leaves(), no_id);
  for (Id cluster = 0; cluster < std::ssize(found.clusters); ++cluster) {
    for (const Id leaf : found.clusters[cluster].members) labels[leaf] = cluster;
  }
  if (settings.assign != Assign::none) {
    Assignment(tree, found, labels, settings.assign).apply(source, limits.top, labels, team);
  }
  number_by_size(labels, found.clusters.size());
  return labels;
}

}  // namespace fasthclust
