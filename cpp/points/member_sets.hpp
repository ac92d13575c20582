#pragma once

#include <array>
#include <vector>

#include "points/point_sets.hpp"

namespace fasthclust {

// Like PointSets, for many features: each cluster lists its points, which stay in the table.
class MemberSets final : public BoundedByCentroids {
 public:
  using BoundedByCentroids::BoundedByCentroids;
  ~MemberSets() override;

  double distance(Id a, Id b, double limit) const override;
  void merge(Id gone, Id kept) override;

 private:
  struct Member {
    Id point;
    double weight;
  };
  class Loaded;

  static std::array<Loaded, 2>& loaded_on_this_thread();
  static Index next_serial();

  std::vector<std::vector<Member>> sets_ = std::vector<std::vector<Member>>(count());  // empty for one point
  Index serial_ = next_serial();
};

}  // namespace fasthclust
