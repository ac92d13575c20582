#include "points/member_sets.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace fasthclust {

// The points of one cluster, each read from the table when it is first wanted. A cluster is usually held against
// several others in a row, and then stays loaded.
class MemberSets::Loaded {
 public:
  void select(const MemberSets& owner, Id x) {
    lone_ = {x, 1};
    members_ = owner.sets_[x].empty() ? std::span(&lone_, 1) : std::span(owner.sets_[x]);
    const std::tuple key(owner.serial_, x, count());
    if (std::exchange(key_, key) == key) return;
    owner_ = &owner;
    ready_ = 0;
    values_.resize(std::max<std::size_t>(values_.size(), members_.size() * owner.features()));
  }

  Index count() const { return std::ssize(members_); }
  double weight(Index i) const { return members_[i].weight; }

  const double* point(Index i) {
    for (; ready_ <= i; ++ready_) owner_->write_point(members_[ready_].point, &values_[ready_ * owner_->features()]);
    return &values_[i * owner_->features()];
  }

 private:
  const MemberSets* owner_ = nullptr;
  std::tuple<Index, Id, Index> key_;
  Member lone_{};
  std::span<const Member> members_;
  Index ready_ = 0;
  std::vector<double> values_;
};

std::array<MemberSets::Loaded, 2>& MemberSets::loaded_on_this_thread() {
  thread_local std::array<Loaded, 2> loaded;
  return loaded;
}

// A job's threads end with it, unless none could start and it ran on the caller's.
MemberSets::~MemberSets() { loaded_on_this_thread() = {}; }

Index MemberSets::next_serial() {
  static std::atomic<Index> last = 0;
  return ++last;
}

double MemberSets::distance(Id a, Id b, double limit) const {
  auto& loaded = loaded_on_this_thread();
  Loaded* inner = &loaded[0];
  Loaded* outer = &loaded[1];
  inner->select(*this, a);
  outer->select(*this, b);
  const bool complete = linkage_ == Update::complete;
  if (!complete && a > b) std::swap(inner, outer);  // One order of the sum keeps it symmetric.
  double result = 0;
  for (Index j = 0; j < outer->count(); ++j) {
    team_.checkpoint();
    const double* point = outer->point(j);
    double sum = 0;
    for (Index i = 0; i < inner->count(); ++i) {
      const double square = kernels_.squared_distance(inner->point(i), point, features());
      if (complete && square > limit) return square;
      sum = complete ? std::max(sum, square) : sum + inner->weight(i) * std::sqrt(square);
    }
    result = complete ? std::max(result, sum) : result + outer->weight(j) * sum;
  }
  return result;
}

void MemberSets::merge(Id gone, Id kept) {
  for (const auto& [x, other] : {std::pair(gone, kept), std::pair(kept, gone)}) {
    if (sets_[x].empty()) sets_[x].push_back({x, 1});
    if (linkage_ == Update::complete) continue;
    for (Member& member : sets_[x]) member.weight *= share_of(linkage_, size(x), size(other));
  }
  const std::vector<Member> joining = std::exchange(sets_[gone], {});
  sets_[kept].insert(sets_[kept].end(), joining.begin(), joining.end());
  Centroids::merge(gone, kept);
}

}  // namespace fasthclust
