// Numbers for the pairs of leaves that each node joins, and min-plus products with them.
#pragma once

#include <vector>

#include "distance/dissimilarities.hpp"
#include "support/buffer.hpp"
#include "support/team.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {

// A row-major matrix in somebody else's memory.
struct Block {
  double* data;
  Index rows;
  Index columns;
  Index stride;

  double* row(Index i) const { return data + i * stride; }
  Block some_rows(Index first, Index count) const { return {row(first), count, columns, stride}; }
  Block some_columns(Index first, Index count) const { return {data + first, rows, count, stride}; }
  void fill(double value) const;
};

enum class Transposed : std::uint8_t { neither, left, right };

// out(i, j) = min(out(i, j), left(i, k) + right(k, j)) over all k. It may be called from inside a task.
void min_plus(const Block& left, const Block& right, Transposed transposed, const Block& out, const Team& team);

// For each chosen row of a tree, a block with a row for each leaf on the left and a column for each on the right.
class PairBlocks {
 public:
  // The values are not initialised.
  PairBlocks(const Hierarchy& tree, const std::vector<bool>& chosen);

  static Index entries(const Hierarchy& tree, const std::vector<bool>& chosen);

  Block of(Id node);

  // Fills the blocks of all rows with the dissimilarities, scaled if need be so that any sum of them is finite.
  // Throws BadPair. Reports progress up to `share`.
  void load(const Dissimilarities& dissimilarities, double share, Team& team);

 private:
  class Loader;

  const Hierarchy& tree_;
  std::vector<Index> offsets_;
  Buffer<double> values_;
};

// The number of pairs of leaves that an inner node joins.
inline Index pairs_joined(const Hierarchy& tree, Id node) {
  return Index{tree.size(tree.children(node)[0])} * tree.size(tree.children(node)[1]);
}

}  // namespace fasthclust
