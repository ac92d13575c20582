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
  Rounds(Neighborhood& space, double size_cap)
      : space_(space),
        states_(space.count(), State::stale),
        followers_(space.count()),
        budget_(space.count()),
        size_cap_(size_cap) {
    for (Id x = 0; x < space.count(); ++x) stale_.push(x, 0);
  }

  double size_cap() const { return size_cap_; }
  bool has_work() const { return !stale_.empty() || !lost_.empty() || !too_large_.empty(); }

  // Appends the round's merges.
  void play(Merges& merges) {
    const bool from_stale = !stale_.empty() && (lost_.empty() || stale_.least() <= lost_.least());
    batch_.clear();
    if (from_stale) {
      look_around(stale_, State::stale, budget_);
    } else if (!lost_.empty()) {
      // Every cluster needs a first search. After that, a search is the more useful the later it comes.
      const Index live = space_.count() - std::ssize(merges);
      look_around(lost_, State::lost, merges.empty() ? live : std::clamp<Index>(live / 16, 48, 1536));
    } else {
      size_cap_ *= 2;
      std::swap(batch_, too_large_);
    }

    const Index before = std::ssize(merges);
    for (const Id x : batch_) pair_off(x, merges);
    const auto made = std::span(merges).subspan(before);
    space_.merge(made);
    for (const Merge& merge : made) unsettle(merge);
    if (from_stale) adapt(std::ssize(made));
  }

 private:
  void look_around(Backlog& backlog, State state, Index most) {
    backlog.pop(most, [&](Id x) {
      if (states_[x] != state) return;
      states_[x] = State::settled;
      batch_.push_back(x);
    });
    if (state == State::stale && space_.has_lists()) {
      space_.recall(batch_);
    } else {
      space_.search(batch_);
    }
    for (const Id x : batch_) file(x);
  }

  void file(Id x) {
    if (space_[x].id != no_id) {
      followers_.add(x, space_[x].id);
      return;
    }
    states_[x] = State::lost;
    lost_.push(x, space_[x].distance);
  }

  // A neighbour y that has nobody closer than x need not have chosen x, which settles ties without a rule.
  void pair_off(Id x, Merges& merges) {
    if (states_[x] != State::settled) return;
    const auto [y, distance] = space_[x];
    if (states_[y] == State::gone) return;
    const bool mutual = states_[y] == State::settled && space_[y].id == x;
    if (!mutual && (space_.on_tie() != OnTie::choose || space_[y].distance < distance)) return;
    if (space_.size(x) + space_.size(y) > size_cap_) {
      too_large_.push_back(x);
      return;
    }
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

  // A round earns the next one some looks for each merge, and fewer the closer it comes to being sequential.
  void adapt(Index merged) {
    const Index earned = merged * std::min<Index>(2 + merged, 16);
    budget_ = merged > 0 ? earned : std::clamp<Index>(2 * std::ssize(batch_), 2, space_.count());
  }

  Neighborhood& space_;
  std::vector<State> states_;
  Followers followers_;
  Backlog stale_;
  Backlog lost_;
  std::vector<Id> batch_;
  std::vector<Id> too_large_;
  Index budget_;
  double size_cap_;
};

}  // namespace

Merges reciprocal_rounds(Neighborhood& space, const RoundLimits& limits, Team& team) {
  Merges merges;
  merges.reserve(space.count());
  Rounds rounds(space, limits.size_cap);
  while (space.count() - std::ssize(merges) > limits.target && rounds.has_work() &&
         rounds.size_cap() <= limits.last_cap) {
    const bool first = merges.empty();
    rounds.play(merges);
    if (first && space.on_tie() == OnTie::give_up_readily) require_few_close_heights(merges);
    team.report(static_cast<double>(merges.size()) / space.count());
  }
  return merges;
}

}  // namespace fasthclust
