// The hybrid dynamic tree cut of Langfelder, Zhang and Horvath (2008), Bioinformatics 24:719.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"
#include "tree/hierarchy.hpp"

namespace fasthclust {

// Which clusters an observation may join if the branches have left it over.
enum class Assign : std::uint8_t { none, branch, any };

struct DynamicCut {
  Index min_size = 20;
  int deep_split = 1;  // from 0 to 4
  Assign assign = Assign::branch;
  std::optional<double> top;  // Merges above it are left out. By default it is just below the highest.
};

// Each observation's cluster, numbered from 1 by falling size, or 0. The tree must be free of inversions.
// Throws BadPair at a dissimilarity that it reads and that is not finite.
std::vector<Id> dynamic_cut(const Hierarchy& tree, const Dissimilarities& source, const DynamicCut& settings,
                            Team& team);

}  // namespace fasthclust
