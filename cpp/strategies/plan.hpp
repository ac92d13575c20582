// Tries the strategies in order, from the quickest and choosiest to the one that takes any input.
#pragma once

#include <vector>

#include "strategies/strategy.hpp"

namespace fasthclust {

struct Step {
  const char* strategy;
  Reason declined;  // null for one that ran, or would
  double most_bytes;
};

// The n - 1 merges in the order of the rows of the linkage matrix, or at least those below the options' cut.
// The steps that it took go to `steps`, unless that is null.
Merges cluster(const Dissimilarities& source, const Options& options, Team& team, std::vector<Step>* steps = nullptr);

// Every strategy in order, with what can be said before the work.
std::vector<Step> explain(const Dissimilarities& source, const Options& options);

}  // namespace fasthclust
