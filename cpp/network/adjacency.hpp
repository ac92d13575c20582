// Weighted co-expression networks (Zhang and Horvath 2005), from a condensed matrix of one minus the correlation r.
#pragma once

#include <utility>

#include "support/team.hpp"

namespace fasthclust {

struct Network {
  const double* distances;
  Index size;
  bool is_signed;  // The similarity of two genes is then (1 + r) / 2, and otherwise |r|.
};

// The first gene, and the one after the last.
using Genes = std::pair<Index, Index>;

// Writes a block of the similarities to this power, with zeros on and below the diagonal of the whole matrix.
void adjacency(const Network& network, double power, Genes rows, Genes columns, double* block, Team& team);

// Writes the row sums of the adjacency for each power from 1 to `powers`, one power after another.
void connectivities(const Network& network, Index powers, double* sums, Team& team);

}  // namespace fasthclust
