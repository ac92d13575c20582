// For each cluster, a few candidates with lower bounds on their dissimilarities, and a floor that bounds all the rest.
// Under a reducible rule the bounds outlive merges among the others, so one search answers many later questions.
#pragma once

#include <algorithm>
#include <array>

#include "support/neighbor.hpp"
#include "support/types.hpp"

namespace fasthclust {

class Shortlist {
 public:
  static constexpr Index capacity = 21;

  void clear() {
    count_ = 0;
    floor_ = infinity;
  }

  Index count() const { return count_; }
  double floor() const { return floor_; }
  Neighbor operator[](Index k) const { return {ids_[k], bounds_[k]}; }

  // Keeps the list sorted and at most `most` long. What falls off lowers the floor.
  void add(const Neighbor& candidate, Index most) {
    if (!(candidate.distance < floor_)) return;
    Index k = count_;
    if (count_ < most) {
      ++count_;
    } else if (candidate.distance < bounds_[--k]) {
      floor_ = bounds_[k];
    } else {
      floor_ = candidate.distance;
      return;
    }
    for (; k > 0 && candidate.distance < bounds_[k - 1]; --k) {
      bounds_[k] = bounds_[k - 1];
      ids_[k] = ids_[k - 1];
    }
    bounds_[k] = candidate.distance;
    ids_[k] = candidate.id;
  }

  void lower_floor(double floor) {
    floor_ = std::min(floor_, floor);
    while (count_ > 0 && bounds_[count_ - 1] >= floor_) --count_;
  }

  void drop_first(Index count) {
    std::copy(bounds_.begin() + count, bounds_.begin() + count_, bounds_.begin());
    std::copy(ids_.begin() + count, ids_.begin() + count_, ids_.begin());
    count_ -= static_cast<Id>(count);
  }

 private:
  double floor_;
  Id count_;
  std::array<Id, capacity> ids_;
  std::array<double, capacity> bounds_;
};

}  // namespace fasthclust
