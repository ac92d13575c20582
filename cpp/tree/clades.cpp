#include "tree/clades.hpp"

#include <algorithm>

namespace fasthclust {

CladeMatcher::CladeMatcher(const Hierarchy& tree, std::span<const Index> partners)
    : tree_(tree),
      by_begin_(tree.leaves(), no_id),
      by_end_(tree.leaves() + 1, no_id),
      spans_(tree.root() + 1),
      matches_(tree.rows()) {
  by_begin_[0] = tree.root();
  for (Id row = 0; row < tree.rows(); ++row) {
    const auto [left, right] = tree.children(tree.node_of(row));
    by_end_[tree.end(left)] = left;
    by_begin_[tree.begin(right)] = right;
  }
  for (Id leaf = 0; leaf < tree.leaves(); ++leaf) {
    const Id own = partners.empty() ? leaf : static_cast<Id>(partners[leaf]);
    spans_[leaf] = {tree.begin(own), tree.end(own)};
  }
}

std::span<const Id> CladeMatcher::match(const double* linkage) {
  std::ranges::fill(matches_, no_id);
  for (Id row = 0; row < tree_.rows(); ++row, linkage += 4) {
    const Span a = spans_[static_cast<Id>(linkage[0])];
    const Span b = spans_[static_cast<Id>(linkage[1])];
    const Span span = spans_[tree_.node_of(row)] = {std::min(a.begin, b.begin), std::max(a.end, b.end)};
    if (span.end - span.begin != linkage[3]) continue;
    for (const Id node : {by_begin_[span.begin], by_end_[span.end]}) {
      if (node != no_id && tree_.size(node) == span.end - span.begin) matches_[row] = node;
    }
  }
  return matches_;
}

}  // namespace fasthclust
