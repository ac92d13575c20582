#include "neighbors/pool_neighborhood.hpp"

#include "neighbors/farthest_pairs.hpp"

namespace fasthclust {
namespace {

Buffer<double> all_dissimilarities(const Dissimilarities& source, const Members& members, Team& team) {
  auto farthest = members.rule() == Update::complete ? farthest_pairs(source, members, team) : std::nullopt;
  return farthest ? std::move(*farthest) : ContractedMatrix(source, members, team).condensed(team);
}

}  // namespace

PoolNeighborhood::PoolNeighborhood(const Dissimilarities& source, Members members, Index most_stored, Team& team)
    : Neighborhood(members.total()),
      members_(std::move(members)),
      contracted_(source, members_, team),
      values_(members_.count() <= most_stored ? all_dissimilarities(source, members_, team) : Buffer<double>()),
      stored_(values_.data(), members_.count(), StoredMatrix::Layout::condensed),
      view_((values_.size() > 0 ? CheckedView(stored_) : CheckedView(contracted_)).trusting()),
      pool_(view_, members_.rule(), members_.sizes(), team),
      slots_(count()) {
  for (Id slot = 0; slot < members_.count(); ++slot) slots_[ids()[slot]] = slot;
  team.begin_stage(1);
}

void PoolNeighborhood::search(std::span<const Id> batch) {
  for (const Id x : batch) {
    found_.clear();
    within(x, infinity, found_);
    Nearest best;
    for (const Neighbor& other : found_) best.consider(other);
    accept(x, best);
  }
}

void PoolNeighborhood::within(Id x, double /*limit*/, std::vector<Neighbor>& found) {
  for (const Neighbor& other : pool_.all_nearest(slots_[x])) found.push_back({ids()[other.id], other.distance});
}

void PoolNeighborhood::merge(std::span<const Merge> merges) {
  for (const Merge& merge : merges) pool_.merge(slots_[merge.a], slots_[merge.b], merge.height);
}

}  // namespace fasthclust
