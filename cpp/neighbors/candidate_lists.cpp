#include "neighbors/candidate_lists.hpp"

#include <algorithm>
#include <utility>

#include "support/prefetch.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

// With many features, centroid linkage grows a cluster by a point at a time. From this size on it moves so little that
// a list serves for several merges, and a longer list for more as it grows.
constexpr Id least_hub_size = 5;
constexpr Index hub_growth_per_list = 16;
constexpr Index longest_hub_list = 32;  // in ordinary lists
constexpr Index most_births_to_list = 32;

constexpr Index candidates_per_portion = 1 << 23;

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

  const Id* place_of(Id id) const { return &places_[id]; }
  std::span<const std::pair<Id, Note>> entries() const { return entries_; }

 private:
  std::vector<Id> places_;  // valid only where the entry there points back
  std::vector<std::pair<Id, Note>> entries_;
};

// Moves the entries for which `wanted` holds to the front, without a branch, and returns them.
template <class Entry, class Wanted>
std::span<Entry> bring_forward(std::vector<Entry>& entries, const Wanted& wanted) {
  std::size_t count = 0;
  for (Entry& entry : entries) {
    const bool moves = wanted(entry);
    std::swap(entry, entries[count]);
    count += std::size_t{moves};
  }
  return std::span(entries).first(count);
}

}  // namespace

// What falls off lowers the floor.
void CandidateLists::List::shorten(Index most) {
  if (std::ssize(candidates) > most) {
    std::ranges::nth_element(candidates, candidates.begin() + most, {}, &Candidate::bound);
    floor = std::min(floor, candidates[most].bound);
  }
  candidates.resize(bring_forward(candidates, [&](const Candidate& other) { return other.bound < floor; }).size());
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
      sizes_(count()),
      last_merges_(rule_ == Update::linear_ward ? count() : 0),
      heirs_(count()) {
  for (Id x = 0; x < count(); ++x) sizes_[x] = static_cast<Id>(centroids.size(x));
}

void CandidateLists::restrict(const Scope& scope) {
  scope_ = scope;
  if (!scope.groups.empty()) batch_search_->regroup(scope.groups);
}

// Replaces the candidates that have merged by their heirs. A part that is not listed is at least as far as the floor.
void CandidateLists::update(Id x) {
  struct Parts {
    double least;
    double greatest = 0;
    double sum = 0;  // of size times bound
    double size = 0;
    Pair sides;  // of the heir's last merge
  };
  List& list = lists_[x];
  const auto unchanged = bring_forward(list.candidates, [&](const Candidate& other) {
    return rule_ == Update::single ? group_of(other.id) != group_of(x) : is_current(other);
  });
  auto& heirs = Notes<Parts>::fresh(count());
  const bool inherits = rule_ != Update::single && is_reducible(rule_);
  const auto changed = std::span(list.candidates).subspan(inherits ? unchanged.size() : list.candidates.size());
  for (const Candidate& part : changed) prefetch(heirs_.entry(part.id));
  for (const Candidate& part : changed) {
    const Id heir = heirs_.peek(part.id);
    prefetch(heirs.place_of(heir));
    if (!last_merges_.empty()) prefetch(&last_merges_[heir]);
  }
  for (const Candidate& part : changed) {
    const Id heir = heirs_.peek(part.id);
    if (heir == heirs_.peek(x)) continue;
    Parts& parts = heirs.about(heir, {.least = part.bound, .sides = {list.floor, list.floor}});
    parts.least = std::min(parts.least, part.bound);
    parts.greatest = std::max(parts.greatest, part.bound);
    parts.sum += part.size * part.bound;
    parts.size += part.size;
    if (rule_ != Update::linear_ward) continue;
    // A part whose id did not take part in the last merge could lie on either side.
    const Id gone = last_merges_[heir].gone;
    if (part.id != heir) parts.sides[0] = std::min(parts.sides[0], part.bound);
    if (part.id != gone) parts.sides[1] = std::min(parts.sides[1], part.bound);
  }
  list.candidates.resize(unchanged.size());
  for (const auto& [heir, parts] : heirs.entries()) {
    const double size = sizes_[heir];
    const double unlisted = size - parts.size;
    double bound = parts.least;
    if (rule_ == Update::complete) bound = unlisted > 0 ? list.floor : parts.greatest;
    if (rule_ == Update::average) bound = (parts.sum + (unlisted > 0 ? unlisted * list.floor : 0)) / size;
    if (rule_ == Update::linear_ward && last_merges_[heir].gone != no_id && list.floor < infinity) {
      bound = bound_after(last_merges_[heir].join, parts.sides, list.size);
    }
    if (bound < list.floor) list.candidates.push_back(candidate(heir, bound * (1 - rounding)));
  }
}

// Replaces bounds by dissimilarities, from the least on, until the next bound is clearly worse than the best.
void CandidateLists::recall(Id x) {
  List& list = lists_[x];
  const Nearest& known = known_[x];
  if (rule_ != Update::single && known.id != no_id && !known.tied && sizes_[known.id] == list.size_of_nearest) return;
  update(x);
  Nearest best;
  const auto measure = [&](Candidate& other) {
    if (other.exact) return;
    // Giving up on a candidate just beyond the best would leave a bound that helps only once.
    const double limit = 1.1 * best.limit();
    other.bound = centroids_.distance(x, other.id, limit);
    other.exact = other.bound <= limit || centroids_.is_closed_form();
  };
  Index needed = 0;
  if (!list.candidates.empty()) {
    Candidate& first = *std::ranges::min_element(list.candidates, {}, &Candidate::bound);
    prefetch(&lists_[first.id]);
    measure(first);
    best.consider({first.id, first.bound});
    const auto rivals = bring_forward(
        list.candidates, [&](const Candidate& other) { return other.bound <= best.limit() && other.id != best.id; });
    std::ranges::sort(rivals, {}, &Candidate::bound);
    for (Candidate& next : rivals) {
      if (next.bound > best.limit()) break;
      if (&next != &rivals.back() && !(&next)[1].exact) centroids_.prefetch((&next)[1].id);
      measure(next);
      best.consider({next.id, next.bound});
    }
    needed = std::ssize(rivals) + 1;
    list.size_of_nearest = sizes_[best.id];
  }
  if (!is_hub(x)) list.shorten(std::max(2 * length_, best.tied ? 2 * needed : 0));
  if (std::ssize(list.candidates) < static_cast<Index>(list.candidates.capacity()) / 4) list.candidates.shrink_to_fit();
  accept(x, best.limit() < list.floor ? best : Nearest{std::min(best.distance, list.floor)});
}

void CandidateLists::recall(std::span<const Id> batch) {
  if (batch.size() == 1) {  // As in a chain, whose next step is likely to need the neighbour's list.
    recall(batch[0]);
    if (const Id next = known_[batch[0]].id; next != no_id) {
      prefetch_range(lists_[next].candidates.data(), lists_[next].candidates.size() * sizeof(Candidate));
    }
    return;
  }
  team_.for_ranges(std::ssize(batch), 16, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) recall(batch[i]);
  });
}

void CandidateLists::fill_lists(std::span<const Id> queries, Index length) {
  batch_search_->search(queries, length, [&](Id x, std::span<const Neighbor> found, double floor) {
    List& list = lists_[x];
    list.floor = centroids_.bound_from(floor);
    list.candidates.resize(found.size());
    std::ranges::transform(found, list.candidates.begin(), [&](const Neighbor& neighbor) {
      return candidate(neighbor.id, centroids_.bound_from(neighbor.distance));
    });
    list.births_seen = std::ssize(births_);
    list.size = sizes_[x];
    list.shorten(length);
    forget(x);
    recall(x);
  });
}

// Where the bounds were too coarse to prove a neighbour, asks again for more. A list stays that long only if it holds
// ties, which no estimate of the job's memory can foresee. So the longer lists are made in portions that must each fit.
void CandidateLists::search(std::span<const Id> batch) {
  const bool hub = batch.size() == 1 && is_hub(batch[0]);
  const Index lists = hub ? std::min(1 + sizes_[batch[0]] / hub_growth_per_list, longest_hub_list) : 1;
  Index length = std::exchange(first_length_, length_) * lists;
  fill_lists(batch, length);
  const auto is_answered = [&](Id x) {
    return known_[x].id != no_id || known_[x].distance == infinity || known_[x].distance > widened(limit_of(x));
  };
  std::vector<Id> queries(batch.begin(), batch.end());
  for (std::erase_if(queries, is_answered); !queries.empty(); std::erase_if(queries, is_answered)) {
    length = std::min(4 * length, count());
    for (std::span<const Id> left = queries; !left.empty();) {
      const Index portion = std::min(std::ssize(left), ceil_div(candidates_per_portion, length));
      require_memory(static_cast<double>(sizeof(Candidate) * portion * length));
      fill_lists(left.first(portion), length);
      left = left.subspan(portion);
    }
  }
}

void CandidateLists::within(Id x, double limit, std::vector<Neighbor>& found) {
  for (const Candidate& next : lists_[x].candidates) {
    if (next.bound <= limit) found.push_back({next.id, next.bound});
  }
}

bool CandidateLists::is_hub(Id x) const { return rule_ == Update::linear_centroid && sizes_[x] >= least_hub_size; }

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
double CandidateLists::bound_after(const Join& join, const Pair& parts, double third_size) const {
  return (1 - rounding) *
         updated(rule_, std::max(parts[0], join.height), std::max(parts[1], join.height), third_size, join);
}

void CandidateLists::merge_lists(const Merge& merge, const Join& join) {
  if (!is_reducible(rule_)) return follow_hub(merge, join);
  update(merge.a);
  update(merge.b);
  const List gone = std::exchange(lists_[merge.a], {});
  List& list = lists_[merge.b];
  const Pair floors{gone.floor, list.floor};
  auto& others = Notes<Pair>::fresh(count());
  for (const Candidate& other : list.candidates) others.about(other.id, floors)[1] = other.bound;
  for (const Candidate& other : gone.candidates) others.about(other.id, floors)[0] = other.bound;
  // Only Ward's rule depends on the size of the third cluster, and it does so monotonically.
  list.floor = std::min(bound_after(join, floors, 1), bound_after(join, floors, 0x1p40));
  list.size = sizes_[merge.b];
  list.candidates.clear();
  for (const auto& [id, parts] : others.entries()) {
    const double least = bound_after(join, parts, sizes_[id]);
    if (least < list.floor) list.candidates.push_back(candidate(id, least));
  }
  list.shorten(2 * length_);
}

void CandidateLists::merge(std::span<const Merge> merges) {
  std::vector<Join> joins(merges.size());
  team_.for_ranges(std::ssize(merges), 32, [&](Index begin, Index end, int) {
    for (Index m = begin; m < end; ++m) {
      const Merge& merge = merges[m];
      joins[m] = {centroids_.size(merge.a), centroids_.size(merge.b), merge.height};
      centroids_.merge(merge.a, merge.b);
      heirs_.attach(merge.a, merge.b);
      sizes_[merge.b] += std::exchange(sizes_[merge.a], 0);
      if (!last_merges_.empty()) last_merges_[merge.b] = {joins[m], merge.a};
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
  lists_[x].size = sizes_[x] = static_cast<Id>(centroids_.size(x));
  forget(x);
  const Merge change{no_id, x, 0};
  batch_search_->follow({&change, 1});
}

}  // namespace fasthclust
