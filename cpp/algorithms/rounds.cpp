#include "algorithms/rounds.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "tree/row_order.hpp"

namespace fasthclust {
namespace {

enum class State : std::uint8_t {
  settled,  // knows its neighbour
  stale,    // its neighbour has merged
  lost,     // stale, and its shortlist has run out
  gone,
};

// The clusters that wait in one state. They are put in order only when not all of them are wanted.
class Backlog {
 public:
  void push(Id x, double bound) { entries_.push_back({x, bound}); }
  bool empty() const { return entries_.empty(); }

  double least() {
    order();
    return entries_.front().distance;
  }

  // Calls take(x) for the `most` with the least bounds.
  template <class Take>
  void pop(Index most, const Take& take) {
    if (most >= std::ssize(entries_)) {
      for (const Neighbor& entry : entries_) take(entry.id);
      entries_.clear();
    } else {
      order();
      for (; most > 0; --most, entries_.pop_back()) {
        take(entries_.front().id);
        std::ranges::pop_heap(entries_, after);
      }
    }
    ordered_ = std::ssize(entries_);
  }

 private:
  static bool after(const Neighbor& a, const Neighbor& b) { return b < a; }

  void order() {
    while (ordered_ < std::ssize(entries_)) std::push_heap(entries_.begin(), entries_.begin() + ++ordered_, after);
  }

  std::vector<Neighbor> entries_;
  Index ordered_ = 0;
};

// Who has chosen each cluster, as doubly linked lists.
class Followers {
 public:
  explicit Followers(Index count) : links_(count, {no_id, no_id, no_id}) {}

  void add(Id x, Id chosen) {
    const Id next = std::exchange(links_[chosen].first, x);
    links_[x].previous = no_id;
    links_[x].next = next;
    if (next != no_id) links_[next].previous = x;
  }

  void remove(Id x, Id chosen) {
    const Links& links = links_[x];
    (links.previous != no_id ? links_[links.previous].next : links_[chosen].first) = links.next;
    if (links.next != no_id) links_[links.next].previous = links.previous;
  }

  template <class Visit>
  void release(Id chosen, const Visit& visit) {
    for (Id x = std::exchange(links_[chosen].first, no_id); x != no_id; x = links_[x].next) visit(x);
  }

 private:
  struct Links {
    Id first;
    Id previous;
    Id next;
  };
  Buffer<Links> links_;
};

class Rounds {
 public:
  explicit Rounds(Neighborhood& space)
      : space_(space), states_(space.count(), State::stale), followers_(space.count()), budget_(space.count()) {
    for (Id x = 0; x < space.count(); ++x) stale_.push(x, 0);
  }

  bool has_work() const { return !stale_.empty() || !lost_.empty(); }

  // Appends the round's merges.
  void play(Merges& merges) {
    const bool recalling = space_.has_lists() && (lost_.empty() || (!stale_.empty() && stale_.least() <= lost_.least()));
    const bool from_stale = recalling || !space_.has_lists();
    // Every cluster needs a first search. After that, a search is the more useful the later it comes.
    const Index lost_budget = merges.empty() ? space_.count() : std::clamp<Index>((space_.count() - std::ssize(merges)) / 16, 48, 1536);
    batch_.clear();
    (from_stale ? stale_ : lost_).pop(from_stale ? budget_ : lost_budget, [&](Id x) {
      if (states_[x] != (from_stale ? State::stale : State::lost)) return;
      states_[x] = State::settled;
      batch_.push_back(x);
    });
    recalling ? space_.recall(batch_) : space_.search(batch_);
    for (const Id x : batch_) file(x);

    const Index before = std::ssize(merges);
    for (const Id x : batch_) pair_off(x, merges);
    const auto made = std::span(merges).subspan(before);
    space_.merge(made);
    for (const Merge& merge : made) unsettle(merge);
    if (from_stale) adapt(std::ssize(made));
  }

 private:
  void file(Id x) {
    if (space_[x].id != no_id) {
      followers_.add(x, space_[x].id);
      return;
    }
    states_[x] = State::lost;
    if (space_.can_search()) lost_.push(x, space_[x].distance);
  }

  // A neighbour y that has nobody closer than x need not have chosen x, which settles ties without a rule.
  void pair_off(Id x, Merges& merges) {
    if (states_[x] != State::settled) return;
    const auto [y, distance] = space_[x];
    if (states_[y] == State::gone) return;
    const bool mutual = states_[y] == State::settled && space_[y].id == x;
    if (!mutual && (space_.on_tie() != OnTie::choose || space_[y].distance < distance)) return;
    if (states_[y] == State::settled && !mutual) followers_.remove(y, space_[y].id);
    states_[x] = states_[y] = State::gone;
    merges.push_back({x, y, distance});
  }

  void unsettle(const Merge& merge) {
    const auto doubt = [&](Id x) {
      states_[x] = State::stale;
      space_.forget(x);
      stale_.push(x, space_[x].distance);
    };
    for (const Id part : {merge.a, merge.b}) {
      followers_.release(part, [&](Id x) {
        if (states_[x] == State::settled) doubt(x);
      });
    }
    doubt(merge.b);
  }

  void adapt(Index merged) {
    constexpr Index least_budget = 16;
    constexpr Index looks_per_merge = 16;
    const Index looked = std::ssize(batch_);
    if (merged == 0 || merged * looks_per_merge >= looked) {
      budget_ = std::max(budget_, std::min(2 * looked, space_.count()));
    } else {
      budget_ = std::max(least_budget, merged * looks_per_merge);
    }
  }

  Neighborhood& space_;
  std::vector<State> states_;
  Followers followers_;
  Backlog stale_;
  Backlog lost_;
  std::vector<Id> batch_;
  Index budget_;
};

}  // namespace

Merges reciprocal_rounds(Neighborhood& space, Index target, Team& team) {
  Merges merges;
  merges.reserve(space.count());
  Rounds rounds(space);
  while (space.count() - std::ssize(merges) > target && rounds.has_work()) {
    const bool first = merges.empty();
    rounds.play(merges);
    if (first && space.on_tie() == OnTie::give_up_readily) require_distinct_heights(merges);
    team.report(static_cast<double>(merges.size()) / space.count());
  }
  return merges;
}

}  // namespace fasthclust
