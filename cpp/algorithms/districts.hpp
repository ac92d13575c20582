// A guess at sets of observations that keep to themselves. It decides how fast a tree is found, never which tree.
#pragma once

#include <span>
#include <vector>

#include "distance/checked_view.hpp"

namespace fasthclust {

class Districts {
 public:
  // Each observation's district, as a small number.
  explicit Districts(std::span<const Id> labels);

  // The same districts in a `Subset`.
  Districts among(std::span<const Id> ids) const;

  // Each in rising order. The largest district comes first.
  std::span<const std::vector<Id>> members() const { return members_; }
  std::span<const double> labels() const { return labels_; }

  // Of all pairs, those that lie within one district.
  double inner_share() const;

 private:
  std::vector<std::vector<Id>> members_;
  std::vector<double> labels_;  // as wide as the dissimilarities, for vector code
};

// From the dissimilarities to 2 sqrt(n) landmarks.
Districts draw_districts(const CheckedView& view, Team& team);

}  // namespace fasthclust
