#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "support/types.hpp"

namespace fasthclust {

// A binary min-heap of the ids 0, 1, ... whose keys can change. Entries move only on strict inequality and the left
// child wins a tie, as in SciPy, where the layout decides which of two equally close pairs merges first.
template <class Key, class Before = std::less<>>
class IndexedHeap {
 public:
  struct Entry {
    Key key{};
    Id id = no_id;
  };

  template <class KeyOf>
  IndexedHeap(Index size, const KeyOf& key_of, Before before = {}) : entries_(size), places_(size), before_(before) {
    for (Id id = 0; id < size; ++id) put(id, {key_of(id), id});
    for (Index place = size / 2 - 1; place >= 0; --place) sift_down(place, entries_[place]);
  }

  bool empty() const { return entries_.empty(); }
  const Entry& top() const { return entries_.front(); }

  // Whether `counts` holds for an entry whose key `is_low`.
  template <class IsLow, class Counts>
  bool any_low(const IsLow& is_low, const Counts& counts, Index place = 0) const {
    return place < std::ssize(entries_) && is_low(entries_[place].key) &&
           (counts(entries_[place]) || any_low(is_low, counts, 2 * place + 1) ||
            any_low(is_low, counts, 2 * place + 2));
  }

  void change(Id id, const Key& key) { settle(places_[id], {key, id}); }

  void remove(Id id) {
    const Entry last = entries_.back();
    entries_.pop_back();
    if (last.id != id) settle(places_[id], last);
  }

 private:
  void put(Index place, const Entry& entry) {
    entries_[place] = entry;
    places_[entry.id] = static_cast<Id>(place);
  }

  void settle(Index place, const Entry& entry) {
    for (; place > 0 && before_(entry.key, entries_[(place - 1) / 2].key); place = (place - 1) / 2) {
      put(place, entries_[(place - 1) / 2]);
    }
    sift_down(place, entry);
  }

  void sift_down(Index place, Entry entry) {
    const Index size = std::ssize(entries_);
    for (Index child = 2 * place + 1; child < size; child = 2 * place + 1) {
      child += Index{child + 1 < size && before_(entries_[child + 1].key, entries_[child].key)};
      if (!before_(entries_[child].key, entry.key)) break;
      put(std::exchange(place, child), entries_[child]);
    }
    put(place, entry);
  }

  std::vector<Entry> entries_;
  std::vector<Id> places_;
  Before before_;
};

}  // namespace fasthclust
