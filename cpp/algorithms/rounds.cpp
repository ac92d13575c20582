#include "algorithms/rounds.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace fasthclust {
namespace {

enum class State : std::uint8_t {
  settled,  // knows its neighbour
  stale,    // its neighbour has merged
  lost,     // stale, and its candidate list has run out
  gone,     // or beyond the height for good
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
  Rounds(PointSpace& points, double height, const std::function<bool(Id)>& is_held)
      : points_(points),
        space_(points.neighborhood()),
        states_(space_.count(), State::settled),
        followers_(space_.count()),
        budget_(space_.count()),
        height_(height),
        is_held_(is_held) {
    for (Id x = 0; x < space_.count(); ++x) {
      batch_.push_back(x);
      file(x);
    }
  }

  bool has_work() const { return !batch_.empty() || !stale_.empty() || !lost_.empty(); }
  bool met_tie() const { return met_tie_; }

  // Appends the round's merges.
  void play(Merges& merges) {
    const bool from_stale = !stale_.empty() && (lost_.empty() || stale_.least() <= lost_.least());
    if (from_stale) {
      look_around(stale_, State::stale, budget_);
    } else if (!lost_.empty()) {
      // A search is the more useful the later it comes.
      look_around(lost_, State::lost, std::clamp<Index>(points_.live() / 16, 48, 1536));
    }

    const Index before = std::ssize(merges);
    for (const Id x : batch_) pair_off(x, merges);
    const auto made = std::span(merges).subspan(before);
    points_.merge(made);
    for (const Merge& merge : made) unsettle(merge);
    if (from_stale) adapt(std::ssize(made));
    batch_.clear();
  }

 private:
  void look_around(Backlog& backlog, State state, Index most) {
    backlog.pop(most, [&](Id x) {
      if (states_[x] != state) return;
      states_[x] = State::settled;
      batch_.push_back(x);
    });
    if (state == State::stale) {
      space_.recall(batch_);
    } else {
      space_.search(batch_);
    }
    for (const Id x : batch_) file(x);
  }

  void file(Id x) {
    if (height_ < infinity && points_.dissimilarity(space_[x].distance) > height_) {
      states_[x] = State::gone;
      return;
    }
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
    const auto [distance, y, tied] = space_[x];
    if (states_[y] == State::gone) return;
    const bool mutual = states_[y] == State::settled && space_[y].id == x;
    if (!mutual && space_[y].distance < distance) return;
    if (is_held_(x) || is_held_(y)) return;
    met_tie_ |= tied || !mutual || space_[y].tied;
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

  // The next round may search up to 16 clusters for each merge that this one made, and fewer if it made very few.
  void adapt(Index merged) {
    const Index earned = merged * std::min<Index>(2 + merged, 16);
    budget_ = merged > 0 ? earned : std::clamp<Index>(2 * std::ssize(batch_), 2, space_.count());
  }

  PointSpace& points_;
  Neighborhood& space_;
  std::vector<State> states_;
  Followers followers_;
  Backlog stale_;
  Backlog lost_;
  std::vector<Id> batch_;
  Index budget_;
  double height_;
  const std::function<bool(Id)>& is_held_;
  bool met_tie_ = false;
};

}  // namespace

RoundsMade reciprocal_rounds(PointSpace& space, double height, bool stops_at_a_tie,
                             const std::function<bool(Id)>& is_held, Team& team) {
  Merges merges;
  merges.reserve(space.live());
  const auto count = static_cast<double>(space.live());
  Rounds rounds(space, height, is_held);
  while (space.live() > 1 && rounds.has_work() && !space.is_ready_to_contract() &&
         !(stops_at_a_tie && rounds.met_tie())) {
    rounds.play(merges);
    team.report(static_cast<double>(merges.size()) / count);
  }
  return {std::move(merges), rounds.met_tie()};
}

}  // namespace fasthclust
