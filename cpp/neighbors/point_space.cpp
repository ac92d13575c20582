#include "neighbors/point_space.hpp"

#include <numeric>

#include "neighbors/candidate_lists.hpp"
#include "neighbors/kd_order.hpp"
#include "neighbors/tree_neighborhood.hpp"
#include "points/member_sets.hpp"

namespace fasthclust {

PointSpace::PointSpace(const Dissimilarities& source, const Settings& settings, Team& team)
    : source_(source),
      points_(source.embedding().value()),
      settings_(settings),
      team_(team),
      is_square_((settings.closed_form || settings.rule == Update::complete) &&
                 !(needs_squares(settings.rule) && points_.form == Embedding::Form::root)) {
  std::vector<Id>& rows = distinct_.rows;
  if (settings.copies == Copies::apart) {
    rows.resize(source.size());
    std::iota(rows.begin(), rows.end(), 0);
  } else {
    distinct_ = find_distinct(points_, source.size(), team);
  }
  live_ = std::ssize(rows);
  if (settings.index == SpatialIndex::kd_tree) {
    Buffer<double> table(source.size() * points_.features);
    for (const Id row : rows) points_.write_point(row, &table[row * points_.features]);
    sort_into_kd_order(table.data(), points_.features, rows, team);
  }

  // Only Ward's dissimilarities depend on how many of the copies have merged.
  const bool lone = settings.copies == Copies::one_entry && settings.rule == Update::linear_ward;
  const auto copies = lone ? std::span<const Id>() : distinct_.copies;
  if (settings.closed_form) {
    centroids_ = std::make_unique<Centroids>(points_, rows, copies, settings.rule, team);
  } else if (points_.features <= KdView::most_features) {
    centroids_ = std::make_unique<PointSets>(points_, rows, copies, settings.rule, team);
  } else {
    centroids_ = std::make_unique<MemberSets>(points_, rows, copies, settings.rule, team);
  }
  if (settings.index == SpatialIndex::kd_tree) {
    neighborhood_ = std::make_unique<TreeNeighborhood>(*centroids_, team);
  } else {
    neighborhood_ = std::make_unique<CandidateLists>(*centroids_, make_batch_search(*centroids_, team, settings.engine),
                                                     settings.first_list_length, settings.list_length, team);
  }
  if (settings.contracted_size > 0) counts_.assign(live_, 1);
}

double PointSpace::distance_of(double dissimilarity) const {
  if (!is_square_ || points_.form == Embedding::Form::square) return dissimilarity;
  return points_.form == Embedding::Form::root ? dissimilarity * dissimilarity : 2 * dissimilarity;
}

void PointSpace::search_all() {
  std::vector<Id> everyone(live_);
  std::iota(everyone.begin(), everyone.end(), 0);
  // For candidate lists, this one pass over the pairs is much of the work.
  const double share = settings_.contracted_size > 0 ? 0.4 : 1;
  team_.begin_stage(share * (neighborhood_->has_lists() ? 0.6 : 0.1));
  neighborhood_->search(everyone);
  team_.report(1);
  team_.begin_stage(share);
}

void PointSpace::merge(std::span<Merge> merges) {
  for (Merge& merge : merges) {
    const auto rank = [&](Id x) { return std::pair(centroids_->size(x), x); };
    if (centroids_ && rank(merge.a) > rank(merge.b)) std::swap(merge.a, merge.b);
    if (counts_.empty()) continue;
    inner_pairs_ += Index{counts_[merge.a]} * counts_[merge.b];
    counts_[merge.b] += counts_[merge.a];
    history_.push_back(merge);
  }
  live_ -= std::ssize(merges);
  neighborhood_->merge(merges);
}

void PointSpace::merge_copies(Id x) {
  if (settings_.rule != Update::linear_ward || settings_.copies != Copies::one_entry) return;
  centroids_->resize(x, distinct_.copies[rows()[x]]);
  neighborhood_->resize(x);
}

bool PointSpace::is_ready_to_contract() const {
  return !counts_.empty() && live_ > 1 &&
         (live_ <= settings_.contracted_size ||
          inner_pairs_ > settings_.contracted_share * pair_count(std::ssize(counts_)));
}

PoolNeighborhood& PointSpace::contract() {
  neighborhood_.reset();
  centroids_.reset();
  counts_.clear();
  is_square_ = false;
  team_.begin_stage(0.85);
  auto pool = std::make_unique<PoolNeighborhood>(source_, Members(rule(), rows(), distinct_.copies, history_),
                                                 settings_.most_stored, team_);
  PoolNeighborhood& result = *pool;
  neighborhood_ = std::move(pool);
  return result;
}

}  // namespace fasthclust
