#include "neighbors/candidate_lists.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace fasthclust {
namespace {

// With many features, centroid linkage grows one cluster by a point at a time. From this size on it moves so little
// that a long list serves for many merges.
constexpr double least_hub_size = 400;
constexpr Index hub_list_factor = 32;
constexpr Index most_births_to_list = 32;

// Gathers what several candidates say about each cluster. Each thread has one, which is never shrunk.
template <class Note>
class Notes {
 public:
  static Notes& fresh(Index clusters) {
    thread_local Notes notes;
    notes.places_.resize(std::max<std::size_t>(notes.places_.size(), clusters));
    notes.entries_.clear();
    return notes;
  }

  Note& about(Id id, const Note& initial) {
    Id& place = places_[id];
    if (place >= std::ssize(entries_) || entries_[place].first != id) {
      place = static_cast<Id>(entries_.size());
      entries_.emplace_back(id, initial);
    }
    return entries_[place].second;
  }

  std::span<const std::pair<Id, Note>> entries() const { return entries_; }

 private:
  std::vector<Id> places_;  // valid only where the entry there points back
  std::vector<std::pair<Id, Note>> entries_;
};

}  // namespace

// Sorts, by insertion if few are out of place. What falls off lowers the floor.
void CandidateLists::List::tidy(Index most, Index out_of_place) {
  const auto before = [](const Candidate& a, const Candidate& b) {
    return Neighbor{a.id, a.bound} < Neighbor{b.id, b.bound};
  };
  if (out_of_place > 32) std::ranges::sort(candidates, before);
  for (std::size_t k = 1; k < candidates.size(); ++k) {
    const Candidate moving = candidates[k];
    std::size_t place = k;
    for (; place > 0 && before(moving, candidates[place - 1]); --place) candidates[place] = candidates[place - 1];
    candidates[place] = moving;
  }
  if (std::ssize(candidates) > most) floor = std::min(floor, candidates[most].bound);
  while (!candidates.empty() && candidates.back().bound >= floor) candidates.pop_back();
}

CandidateLists::CandidateLists(Centroids& centroids, std::unique_ptr<BatchSearch> batch_search, Index first_length,
                               Index length, Team& team)
    : Neighborhood(centroids.count()),
      centroids_(centroids),
      batch_search_(std::move(batch_search)),
      first_length_(first_length),
      length_(length),
      team_(team),
      rule_(centroids.rule()),
      lists_(count()),
      heirs_(count()) {}

void CandidateLists::restrict(const Scope& scope) {
  scope_ = scope;
  if (!scope.groups.empty()) batch_search_->regroup(scope.groups);
}

// Replaces the candidates that have merged by their heirs. A part that is not listed is at least as far as the floor.
void CandidateLists::update(Id x) {
  struct Parts {
    double least;
    double greatest;
    double sum;  // of size times bound
    double size;
  };
  List& list = lists_[x];
  auto& heirs = Notes<Parts>::fresh(count());
  std::erase_if(list.candidates, [&](const Candidate& part) {
    if (rule_ == Update::single) return group_of(part.id) == group_of(x);
    const Id heir = heirs_.peek(part.id);
    if (heir == part.id && part.size == centroids_.size(heir)) return false;
    if (heir == heirs_.peek(x) || !is_reducible(rule_)) return true;
    Parts& parts = heirs.about(heir, {part.bound, 0, 0, 0});
    parts = {parts.least, part.bound, parts.sum + part.size * part.bound, parts.size + part.size};
    return true;
  });
  for (const auto& [heir, parts] : heirs.entries()) {
    const double size = centroids_.size(heir);
    const double unlisted = size - parts.size;
    double bound = parts.least;
    if (rule_ == Update::complete) bound = unlisted > 0 ? list.floor : parts.greatest;
    if (rule_ == Update::average) bound = (parts.sum + (unlisted > 0 ? unlisted * list.floor : 0)) / size;
    if (bound < list.floor) list.candidates.push_back(candidate(heir, bound * (1 - rounding)));
  }
  if (!heirs.entries().empty()) list.tidy(count(), std::ssize(heirs.entries()));
}

// Replaces bounds by dissimilarities, from the least on, until the next bound is clearly worse than the best.
void CandidateLists::recall(Id x) {
  update(x);
  List& list = lists_[x];
  Nearest best;
  Index needed = 0;
  Index changed = 0;
  // A hub's bounds all change at each merge, so its list is not kept sorted. The least bound goes first.
  const bool sorted = !is_hub(x);
  if (!sorted && !list.candidates.empty()) {
    std::iter_swap(list.candidates.begin(), std::ranges::min_element(list.candidates, {}, &Candidate::bound));
  }
  for (Candidate& next : list.candidates) {
    if (next.bound > best.limit()) {
      if (sorted) break;
      continue;
    }
    if (!next.exact) {
      // Giving up on a candidate just beyond the best would leave a bound that helps only once.
      const double limit = 1.1 * best.limit();
      next.bound = centroids_.distance(x, next.id, limit);
      next.exact = next.bound <= limit || centroids_.is_closed_form();
      ++changed;
    }
    needed += Index{next.bound <= best.limit()};
    best.consider({next.id, next.bound});
  }
  if (changed > 0 && sorted) list.tidy(std::max(2 * length_, best.tied ? 2 * needed : 0), changed);
  if (std::ssize(list.candidates) < static_cast<Index>(list.candidates.capacity()) / 4) list.candidates.shrink_to_fit();
  accept(x, best.limit() < list.floor ? best : Nearest{std::min(best.distance, list.floor)});
}

void CandidateLists::recall(std::span<const Id> batch) {
  team_.for_ranges(std::ssize(batch), 16, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) recall(batch[i]);
  });
}

// Where the bounds were too coarse to prove a neighbour, asks again for more.
void CandidateLists::search(std::span<const Id> batch) {
  std::vector<Id> queries(batch.begin(), batch.end());
  const bool hub = batch.size() == 1 && is_hub(batch[0]);
  for (Index length = std::exchange(first_length_, length_) * (hub ? hub_list_factor : 1); !queries.empty();
       length *= 4) {
    batch_search_->search(queries, length, [&](Id x, std::span<const Neighbor> found, double floor) {
      List& list = lists_[x];
      list.floor = centroids_.bound_from(floor);
      list.candidates.resize(found.size());
      std::ranges::transform(found, list.candidates.begin(), [&](const Neighbor& neighbor) {
        return candidate(neighbor.id, centroids_.bound_from(neighbor.distance));
      });
      list.births_seen = std::ssize(births_);
      list.tidy(length, std::ssize(found));
      recall(x);
    });
    std::erase_if(queries, [&](Id x) {
      return known_[x].id != no_id || known_[x].distance == infinity || known_[x].distance > widened(limit_of(x));
    });
  }
}

void CandidateLists::within(Id x, double limit, std::vector<Neighbor>& found) {
  for (const Candidate& next : lists_[x].candidates) {
    if (next.bound <= limit) found.push_back({next.id, next.bound});
  }
}

bool CandidateLists::is_hub(Id x) const {
  return rule_ == Update::linear_centroid && centroids_.size(x) >= least_hub_size;
}

// A new cluster has to answer for all the others. A hub can do so from its old list: nothing is nearer than the height
// to the part that it took in, and the few clusters that are younger than the list join it without a bound.
void CandidateLists::follow_hub(const Merge& merge, const Join& join) {
  lists_[merge.a] = {};
  List& list = lists_[merge.b];
  const auto born = std::span(births_).subspan(list.births_seen);
  if (!is_hub(merge.b) || std::ssize(born) > most_births_to_list || list.floor == 0) {
    list = {};
  } else {
    const auto lowered = [&](double bound) {
      return (1 - rounding) * updated<Update::linear_centroid>(join.height * (1 - 4 * rounding), bound, 1.0, join);
    };
    for (Candidate& other : list.candidates) other = {lowered(other.bound), other.id, other.size, false};
    list.floor = lowered(list.floor);
    for (const Id young : born) {
      if (young == merge.b || !heirs_.is_root(young)) continue;
      std::erase_if(list.candidates, [&](const Candidate& other) { return other.id == young; });
      list.candidates.insert(list.candidates.begin(), candidate(young, 0));
    }
  }
  births_.push_back(merge.b);
  list.births_seen = std::ssize(births_);
}

// Lance and Williams's rules are monotone, so they turn bounds for the parts into bounds for the whole.
void CandidateLists::merge_lists(const Merge& merge, const Join& join) {
  using Pair = std::array<double, 2>;
  if (!is_reducible(rule_)) return follow_hub(merge, join);
  update(merge.a);
  update(merge.b);
  const List gone = std::exchange(lists_[merge.a], {});
  List& list = lists_[merge.b];
  const Pair floors{gone.floor, list.floor};
  auto& others = Notes<Pair>::fresh(count());
  for (const Candidate& other : list.candidates) others.about(other.id, floors)[1] = other.bound;
  for (const Candidate& other : gone.candidates) others.about(other.id, floors)[0] = other.bound;
  const auto bound = [&](const Pair& parts, double size) {
    return (1 - rounding) *
           updated(rule_, std::max(parts[0], join.height), std::max(parts[1], join.height), size, join);
  };
  // Only Ward's rule depends on the size of the third cluster, and it does so monotonically.
  list.floor = std::min(bound(floors, 1), bound(floors, 0x1p40));
  list.candidates.clear();
  for (const auto& [id, parts] : others.entries()) {
    const double least = bound(parts, centroids_.size(id));
    if (least < list.floor) list.candidates.push_back(candidate(id, least));
  }
  list.tidy(2 * length_, std::ssize(list.candidates));
}

void CandidateLists::merge(std::span<const Merge> merges) {
  std::vector<Join> joins(merges.size());
  team_.for_ranges(std::ssize(merges), 32, [&](Index begin, Index end, int) {
    for (Index m = begin; m < end; ++m) {
      const Merge& merge = merges[m];
      joins[m] = {centroids_.size(merge.a), centroids_.size(merge.b), merge.height};
      centroids_.merge(merge.a, merge.b);
      heirs_.attach(merge.a, merge.b);
      known_[merge.b] = {merge.height};
    }
  });
  team_.for_ranges(std::ssize(joins), 16, [&](Index begin, Index end, int) {
    for (Index m = begin; m < end; ++m) merge_lists(merges[m], joins[m]);
  });
  batch_search_->follow(merges);
}

// Growing only takes a cluster farther from the others, so its bounds still hold.
void CandidateLists::resize(Id x) {
  for (Candidate& other : lists_[x].candidates) other.exact = false;
  const Merge change{no_id, x, 0};
  batch_search_->follow({&change, 1});
}

}  // namespace fasthclust
