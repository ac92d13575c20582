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
      begins_[child] = total;
      total += sizes_[child];
      has_inversions_ = has_inversions_ || (!is_leaf(child) && height(child) > level);
    }
    sizes_[node_of(row)] = total;
    if (counts == Counts::checked) check_count(linkage[3], row, total, leaves());
  }

  // So far each node has its offset within its parent.
  begins_[root()] = 0;
  for (Id node = root(); !is_leaf(node); --node) {
    for (const Id child : children(node)) begins_[child] += begins_[node];
  }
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

std::vector<Id> Hierarchy::rows_between_leaves() const {
  std::vector<Id> between(rows());
  for (Id row = 0; row < rows(); ++row) between[middle(node_of(row)) - 1] = row;
  return between;
}

}  // namespace fasthclust
