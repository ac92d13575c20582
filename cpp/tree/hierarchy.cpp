#include "tree/hierarchy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace fasthclust {
namespace {

template <class... Parts>
[[noreturn]] void refuse(Index row, const Parts&... parts) {
  std::ostringstream message;
  message.precision(15);
  message << "Row " << row << " of the linkage matrix ";
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

Id checked_id(double value, Id row, Id formed) {
  if (!(value >= 0) || value != std::floor(value)) {
    refuse(row, "names cluster ", value, ". Ids are whole numbers from 0.");
  }
  if (value >= formed) {
    refuse(row, "uses cluster ", value, " before it is formed. Ids in this row must be below ", formed, ".");
  }
  return static_cast<Id>(value);
}

void check_count(double count, Id row, Id size, Id leaves) {
  if (count > leaves) refuse(row, "has excessive observations: ", count, " in a tree of ", leaves, ".");
  if (count != size) refuse(row, "counts ", count, " observations, but its two clusters hold ", size, ".");
}

}  // namespace

Hierarchy::Hierarchy(const double* linkage, Index rows, Counts counts) {
  if (rows < 1) throw std::invalid_argument("The linkage matrix has no rows. A tree needs at least two observations.");
  if (rows > std::numeric_limits<Id>::max() / 2 - 1) throw std::invalid_argument("The tree has over 2^30 leaves.");
  children_.resize(rows);
  heights_.resize(rows);
  sizes_.assign(2 * rows + 1, 1);
  begins_.assign(2 * rows + 1, no_id);

  // The rows use 2 * rows different ids below the root's, so they use them all, and the tree is connected.
  for (Id row = 0; row < rows; ++row, linkage += 4) {
    const double level = heights_[row] = linkage[2];
    if (std::isnan(level)) refuse(row, "has NaN for its height.");
    lowest_ = std::min(lowest_, level);
    highest_ = std::max(highest_, level);
    Id total = 0;
    for (const int side : {0, 1}) {
      const Id child = children_[row][side] = checked_id(linkage[side], row, node_of(row));
      if (begins_[child] != no_id) refuse(row, "uses the same cluster more than once: ", child, " is already merged.");
      begins_[child] = 0;
      total += sizes_[child];
      has_inversions_ = has_inversions_ || (!is_leaf(child) && height(child) > level);
    }
    sizes_[node_of(row)] = total;
    if (counts == Counts::checked) check_count(linkage[3], row, total, leaves());
  }

  begins_[root()] = 0;
  swap_children_where([](Id) { return false; });
}

std::vector<Id> Hierarchy::leaf_order() const {
  std::vector<Id> order(leaves());
  for (Id leaf = 0; leaf < leaves(); ++leaf) order[begin(leaf)] = leaf;
  return order;
}

std::vector<Id> Hierarchy::parents() const {
  std::vector<Id> parent(root() + 1, no_id);
  for (Id node = leaves(); node <= root(); ++node) {
    for (const Id child : children(node)) parent[child] = node;
  }
  return parent;
}

std::vector<Id> Hierarchy::depths() const {
  std::vector<Id> depth(root() + 1);
  for (Id node = root(); !is_leaf(node); --node) {
    for (const Id child : children(node)) depth[child] = depth[node] + 1;
  }
  return depth;
}

std::vector<Id> Hierarchy::rows_between_leaves() const {
  std::vector<Id> between(rows());
  for (Id row = 0; row < rows(); ++row) between[middle(node_of(row)) - 1] = row;
  return between;
}

std::vector<double> Hierarchy::pruned_linkage(std::span<const bool> kept) const {
  struct Remnant {
    Id id = no_id;
    Id size = 0;
  };
  std::vector<Remnant> remnants(root() + 1);
  Id next = 0;
  for (Id leaf = 0; leaf < leaves(); ++leaf) {
    if (kept[leaf]) remnants[leaf] = {next++, 1};
  }
  std::vector<double> linkage;
  for (Id node = leaves(); node <= root(); ++node) {
    const Remnant left = remnants[children(node)[0]];
    const Remnant right = remnants[children(node)[1]];
    if (left.size == 0 || right.size == 0) {
      remnants[node] = left.size == 0 ? right : left;
      continue;
    }
    remnants[node] = {next++, left.size + right.size};
    linkage.insert(linkage.end(), {1.0 * left.id, 1.0 * right.id, height(node), 1.0 * remnants[node].size});
  }
  return linkage;
}

void Hierarchy::write_linkage(double* linkage) const {
  for (Id node = leaves(); node <= root(); ++node) {
    for (const Id child : children(node)) *linkage++ = child;
    *linkage++ = height(node);
    *linkage++ = size(node);
  }
}

}  // namespace fasthclust
