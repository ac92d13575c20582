// Newick text in UTF-8. Leaves lie at height 0 and a node at half its merge height.
#pragma once

#include <array>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tree/hierarchy.hpp"

namespace fasthclust {

// The text with "%s" in the place of each label. Lengths are written as Python writes floats. Unless it is to
// be `binary`, merges that follow each other at one height become one node.
std::string newick_template(const Hierarchy& tree, bool binary);

struct BadNewick : std::exception {
  BadNewick(Index position, const char* problem) : position(position), problem(problem) {}
  Index position;  // in bytes
  const char* problem;
};

// What the text says, whether or not that is a dendrogram. Leaves are numbered from left to right.
struct NewickTree {
  using Label = std::optional<std::string>;
  // A distance from a node, and the leaf that lies there.
  using Reach = std::pair<double, Id>;

  std::vector<Label> labels;
  // Two nodes, the height, and the greatest height at or below the merge. Leaf i is -1 - i, and merges count from 0.
  std::vector<std::array<double, 4>> merges;
  Reach nearest;  // from the root
  Reach furthest;
  double extent = 0;  // the largest magnitude of a node's distance to its furthest leaf
  Index branches = 0;
  Index bare_branches = 0;  // those without a length
  std::vector<Id> bare_leaves;
  Label first_bare;
};

// A branch without a length counts as `bare_length`. `to_number` converts a well-formed decimal number, whatever the
// locale. Throws BadNewick.
NewickTree read_newick(std::string_view text, double bare_length,
                       const std::function<double(const std::string&)>& to_number);

}  // namespace fasthclust
