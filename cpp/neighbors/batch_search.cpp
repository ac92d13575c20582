// The batch search in 8 bits. Clusters are coded relative to the middle of their ball, and a query anew for each ball
// that it can reach. docs/search.md has the method.
#include "neighbors/batch_search.hpp"

#include <numeric>

#include "neighbors/ball_partition.hpp"
#include "neighbors/coded_ball.hpp"
#include "neighbors/engine.hpp"

namespace fasthclust {
namespace {

// A thread's lists, and its centres of queries, each stay below about this many entries.
constexpr Index most_entries = 1 << 18;

// With longer lists, those of all the clusters at once would take too much memory.
constexpr Index longest_for_pairs = 128;
constexpr Index most_entries_for_engine = 1 << 24;

// A thread's part of a scan should take longer than handing it over.
constexpr Index least_bytes_per_part = 1 << 17;

struct alignas(128) Scratch {
  explicit Scratch(Index features) : encoder(features), center(features) {}

  Encoder encoder;
  std::vector<double> center;
  std::vector<double> centers;  // of a block of queries
  std::vector<Id> chosen;       // from the block
  std::vector<Id> slots;
  Codes queries;
  std::vector<Candidate> heaps;
  std::vector<Candidate> sample_heaps;
  std::vector<Neighbor> found;
};

// Which of the balls a scan visits, and which part of each.
struct Route {
  bool homes = true;
  bool others = true;
  Id only = no_id;
  Index part = 0;
  Index parts = 1;
  bool guesses = false;  // if the lists may end up incomplete
};

class ByteSearch final : public BatchSearch {
 public:
  ByteSearch(const Centroids& centroids, Team& team, Engine* engine)
      : centroids_(centroids),
        team_(team),
        engine_(engine),
        features_(centroids.features()),
        live_(centroids.count()),
        homes_(live_, 0),
        places_(live_),
        groups_(live_) {
    std::iota(groups_.begin(), groups_.end(), 0);
    for (int thread = 0; thread < team.size(); ++thread) scratch_.emplace_back(features_);
  }

  void search(std::span<const Id> batch, Index length, const Receiver& receive) override {
    if (batch.empty()) return;
    const Index count = std::ssize(batch);
    const Index size = std::min(length, live_ - 1) + 1;  // The last entry is the floor.
    const bool all = count == live_ && size <= longest_for_pairs && live_ > CodeScan::most_queries;
    catch_up(all ? std::numeric_limits<Id>::max() : count);
    if (all) return search_all(size, receive);

    queries_.assign(batch.begin(), batch.end());
    sort_by_place(queries_);
    const Index parts = std::clamp<Index>(live_ * features_ / least_bytes_per_part, 1, team_.size());
    if (suits_engine(count, live_)) {
      const Index step = ceil_div(most_entries_for_engine, size + features_ / 16);
      for (Index begin = 0; begin < count; begin += step) {
        search_by_engine(std::span(queries_).subspan(begin, std::min(step, count - begin)), size, receive);
      }
    } else if (parts > 1 && count <= std::min<Index>(block_size(size), Index{16} * team_.size())) {
      search_in_parts(size, static_cast<int>(parts), receive);
    } else {
      search_in_blocks(size, receive);
    }
  }

  void follow(std::span<const Merge> merges) override {
    for (const Merge& merge : merges) {
      changed_.push_back(merge.b);
      if (merge.a == no_id) continue;
      gone_.push_back(merge.a);
      --live_;
    }
  }

  void regroup(std::span<const Id> groups) override {
    std::ranges::copy(groups, groups_.begin());
    for (CodedBall& ball : balls_) ball.regroup(groups_);
  }

 private:
  void sort_by_place(std::vector<Id>& ids) const {
    std::ranges::sort(ids, {}, [&](Id x) { return Index{homes_[x]} << 32 | places_[x]; });
  }

  CodedBall::Cluster cluster(Id x, Scratch& scratch) const {
    centroids_.write_center(x, scratch.center.data());
    return {x, groups_[x], scratch.center.data()};
  }

  // Calls body(i, scratch) for each i below `count`, for work of about one pass over a centre.
  template <class Body>
  void for_clusters(Index count, const Body& body) {
    team_.for_ranges(count, round_up(ceil_div(1 << 14, features_), strip_width),
                     [&](Index begin, Index end, int thread) {
                       for (Index i = begin; i < end; ++i) body(i, scratch_[thread]);
                     });
  }

  // Codes the clusters in the places that they have.
  void write_codes(std::span<const Id> ids) {
    ++edition_;
    for (const Id x : ids) balls_[homes_[x]].set_edition(edition_);
    for_clusters(std::ssize(ids), [&](Index i, Scratch& scratch) {
      balls_[homes_[ids[i]]].write(cluster(ids[i], scratch), scratch.encoder, places_[ids[i]]);
    });
    for (const Id x : ids) balls_[homes_[x]].admit(places_[x]);
  }

  void build() {
    std::vector<Id> ids;
    for (Id x = 0; x < std::ssize(homes_); ++x) {
      if (homes_[x] != no_id) ids.push_back(x);
    }
    balls_.clear();
    for (const std::span<Id> members : partition_into_balls(centroids_, ids, team_)) {
      balls_.emplace_back(centroids_, members, team_);
      for (Id place = 0; place < std::ssize(members); ++place) {
        homes_[members[place]] = static_cast<Id>(balls_.size() - 1);
        places_[members[place]] = place;
      }
    }
    write_codes(ids);
    for (CodedBall& ball : balls_) ball.regroup(groups_);
    built_with_ = live_;
  }

  // Brings the codes up to date with the merges, before a search of so many queries.
  void catch_up(Index queries) {
    for (const Id x : gone_) {
      if (!balls_.empty()) balls_[homes_[x]].remove(places_[x]);
      homes_[x] = no_id;
    }
    gone_.clear();
    if (balls_.empty() || (balls_.size() > 1 ? 3 : 8) * live_ < built_with_) {
      build();
      changed_.clear();
    }
    for (CodedBall& ball : balls_) {
      if (!ball.compact_for(queries)) continue;
      for (Id place = 0; place < ball.places(); ++place) places_[ball.id_at(place)] = place;
    }
    std::erase_if(changed_, [&](Id x) { return homes_[x] == no_id; });
    sort_by_place(changed_);
    changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
    write_codes(changed_);
    changed_.clear();
  }

  Index block_size(Index size) const {
    return std::clamp<Index>(most_entries / std::max(size, features_), 8, CodeScan::most_queries);
  }

  // Where near clusters have near places, a look around its own place gives each query a low limit to start from.
  void limit_from_nearby(const CodedBall& ball, std::span<const Id> block, const BoundLists& lists,
                         Scratch& scratch) const {
    const Index span = ceil_div(std::max<Index>(3 * lists.size, 128), panel_width);
    if (8 * span > ball.panels()) return;
    for (Index i = 0; i < std::ssize(scratch.chosen); ++i) {
      const Index begin =
          std::clamp<Index>(places_[block[scratch.chosen[i]]] / panel_width - span / 2, 0, ball.panels() - span);
      CodeScan(&centroids_, team_).across(scratch.queries, i, i + 1, ball.codes(), {begin, begin + span}, lists);
      lists[i].clear(lists[i].limit());
    }
  }

  // Elsewhere a sample gives a limit that is nearly always high enough. That halves the changes to a long list.
  void limit_from_sample(const CodedBall& ball, const BoundLists& lists, Scratch& scratch) const {
    constexpr Index every = 24;
    if (lists.size < every || ball.panels() < 2 * every || ball.live() < 8 * lists.size) return;
    const Index count = std::ssize(scratch.chosen);
    const double expected = static_cast<double>(lists.size * ceil_div(ball.panels(), every)) / ball.panels();
    const auto size = static_cast<Index>(expected + 2.6 * std::sqrt(expected) + 2);
    scratch.sample_heaps.assign(count * size, Candidate());
    const BoundLists sample{scratch.sample_heaps.data(), size};
    CodeScan(&centroids_, team_).across(scratch.queries, 0, count, ball.codes(), {0, ball.panels(), every}, sample);
    for (Index i = 0; i < count; ++i) lists[i].clear(sample[i].limit());
  }

  // Takes a block of queries, sorted by place, through the balls. A query's own ball comes first, which usually puts
  // the others out of reach.
  void scan_block(std::span<const Id> block, const BoundLists& lists, const Route& route, Scratch& scratch) const {
    const Index count = std::ssize(block);
    scratch.centers.resize(std::max<Index>(count * features_, std::ssize(scratch.centers)));
    for (Index q = 0; q < count; ++q) centroids_.write_center(block[q], &scratch.centers[q * features_]);
    const auto query = [&](Id q) -> CodedBall::Cluster {
      return {block[q], groups_[block[q]], &scratch.centers[q * features_]};
    };
    const auto visit = [&](Id b, bool at_home) {
      if (route.only != no_id && route.only != b) return;
      const CodedBall& ball = balls_[b];
      scratch.chosen.clear();
      scratch.slots.clear();
      for (Id q = 0; q < count; ++q) {
        if ((homes_[block[q]] == b) != at_home || !ball.can_reach(query(q), lists[q].limit())) continue;
        scratch.chosen.push_back(q);
        scratch.slots.push_back(static_cast<Id>(lists.slot(q)));
      }
      const Index chosen = std::ssize(scratch.chosen);
      if (chosen == 0) return;
      ball.prepare(scratch.queries, chosen);
      for (Index i = 0; i < chosen; ++i) ball.write(query(scratch.chosen[i]), scratch.encoder, scratch.queries, i);
      const BoundLists theirs{lists.heaps, lists.size, scratch.slots.data()};
      if (at_home && ball.codes().has_sketches()) {
        limit_from_nearby(ball, block, theirs, scratch);
      } else if (at_home && route.guesses) {
        limit_from_sample(ball, theirs, scratch);
      }
      const CodeScan::Panels part{ball.panels() * route.part / route.parts,
                                  ball.panels() * (route.part + 1) / route.parts};
      CodeScan(&centroids_, team_).across(scratch.queries, 0, chosen, ball.codes(), part, theirs);
    };
    for (Id b = homes_[block.front()]; b <= homes_[block.back()] && route.homes; ++b) visit(b, true);
    for (Id b = 0; b < std::ssize(balls_) && route.others; ++b) visit(b, false);
  }

  static BoundLists empty_lists(Index count, Index size, Scratch& scratch) {
    scratch.heaps.assign(count * size, Candidate());
    return {scratch.heaps.data(), size};
  }

  void deliver(std::span<const Id> queries, const BoundLists& lists, const Receiver& receive, Scratch& scratch) const {
    for (Index q = 0; q < std::ssize(queries); ++q) {
      if (!lists[q].is_complete()) {
        lists[q].clear();
        scan_block(queries.subspan(q, 1), lists.from(q), {}, scratch);
      }
      scratch.found.clear();
      for (const Candidate& y : lists[q].entries().subspan(1)) {
        if (!y.is_spare()) scratch.found.push_back({y.id, y.bound});
      }
      receive(queries[q], scratch.found, lists[q].limit());
    }
  }

  // Few queries: each thread takes them all through its own part of the codes, which then stays in its cache.
  void search_in_parts(Index size, int parts, const Receiver& receive) {
    const Index count = std::ssize(queries_);
    team_.for_each_share(parts, [=, this](int part) {
      scan_block(queries_, empty_lists(count, size, scratch_[part]), {.part = part, .parts = parts, .guesses = true},
                 scratch_[part]);
    });
    team_.for_ranges(count, ceil_div(32, size), [&](Index begin, Index end, int thread) {
      const BoundLists lists{scratch_[0].heaps.data(), size};
      for (int part = 1; part < parts; ++part) {
        for (Index i = begin * size; i < end * size; ++i) lists[i / size].offer(scratch_[part].heaps[i]);
      }
      deliver(std::span(queries_).subspan(begin, end - begin), lists.from(begin), receive, scratch_[thread]);
    });
  }

  // Calls body(block, begin, scratch) for blocks of about equal size, as many for each thread.
  template <class Body>
  void for_blocks(std::span<const Id> queries, Index size, const Body& body) {
    const Index count = std::ssize(queries);
    if (count == 0) return;
    const Index blocks = round_up(ceil_div(count, block_size(size)), team_.size());
    team_.for_ranges(count, round_up(ceil_div(count, blocks), 8), [&](Index begin, Index end, int thread) {
      body(queries.subspan(begin, end - begin), begin, scratch_[thread]);
    });
  }

  void search_in_blocks(Index size, const Receiver& receive) {
    for_blocks(queries_, size, [&](std::span<const Id> block, Index begin, Scratch& scratch) {
      const BoundLists lists = empty_lists(std::ssize(block), size, scratch);
      scan_block(block, lists, {.guesses = true}, scratch);
      deliver(block, lists, receive, scratch);
      if (std::ssize(queries_) == live_) team_.report(static_cast<double>(begin) / live_);
    });
  }

  Buffer<Candidate> empty_heaps(Index count, Index size) {
    Buffer<Candidate> heaps(count * size);
    team_.for_ranges(heaps.size(), 1 << 16, [&](Index begin, Index end, int) {
      std::fill(heaps.data() + begin, heaps.data() + end, Candidate());
    });
    return heaps;
  }

  // Visits each pair within a ball once.
  void search_all(Index size, const Receiver& receive) {
    queries_.clear();
    std::vector<Index> starts;
    double pairs = 0;
    for (const CodedBall& ball : balls_) {
      starts.push_back(std::ssize(queries_));
      for (Index place = 0; place < ball.places(); ++place) queries_.push_back(ball.id_at(place));
      pairs += pair_count(ball.places() + 1);
    }
    Buffer<Candidate> heaps = empty_heaps(live_, size);
    const BoundLists lists{heaps.data(), size};

    const auto is_large = [&](const CodedBall& ball) {
      return ball.places() * 4 * team_.size() > live_ || suits_engine(ball.places(), ball.places());
    };
    team_.for_each(std::ssize(balls_), [&](Index b, int) {
      Team alone = team_.solo();
      if (!is_large(balls_[b]))
        CodeScan(&centroids_, alone).pairs(balls_[b].codes(), lists.from(starts[b]), [](double) {});
    });
    double done = 0;
    for (Id b = 0; b < std::ssize(balls_); ++b) {
      const CodedBall& ball = balls_[b];
      const double share = pair_count(ball.places() + 1) / pairs;
      const auto report = [&](double part) { team_.report(done + part * share); };
      if (suits_engine(ball.places(), ball.places())) {
        std::vector<Id> slots(ball.places());
        std::iota(slots.begin(), slots.end(), starts[b]);
        scan_by_engine(b, true, queries_, std::move(slots), lists, report);
      } else if (is_large(ball)) {
        CodeScan(&centroids_, team_).pairs(ball.codes(), lists.from(starts[b]), report);
      }
      done += share;
    }
    const bool by_engine = suits_engine(live_, live_);
    if (by_engine && balls_.size() > 1) visit_by_engine(queries_, lists, false);
    for_blocks(queries_, size, [&](std::span<const Id> block, Index begin, Scratch& scratch) {
      if (!by_engine && balls_.size() > 1) scan_block(block, lists.from(begin), {.homes = false}, scratch);
      deliver(block, lists.from(begin), receive, scratch);
    });
  }

  bool suits_engine(Index queries, Index codes) const {
    return engine_ != nullptr && static_cast<double>(queries) * codes * features_ > engine_->least_products();
  }

  // Takes the queries in `slots` through one ball. What the engine cannot prove with wider lists is scanned here.
  void scan_by_engine(Id b, bool at_home, std::span<const Id> queries, std::vector<Id> slots, const BoundLists& lists,
                      const Engine::Report& report) {
    const CodedBall& ball = balls_[b];
    const CodeTable& table = ball.codes().full;
    const Index narrowest = lists.size + 2 + lists.size / 16;
    for (Index width = narrowest; width <= 16 * narrowest && suits_engine(std::ssize(slots), ball.live()); width *= 4) {
      const bool own = at_home && std::ssize(slots) == ball.places() && width == narrowest;
      Codes coded;
      ball.prepare(coded, own ? 0 : std::ssize(slots), false);
      for_clusters(coded.full.count(), [&](Index i, Scratch& scratch) {
        ball.write(cluster(queries[slots[i]], scratch), scratch.encoder, coded, i);
      });
      const CodeTable& asked = own ? table : coded.full;
      const Engine::Answer answer = engine_->scan(b, table, asked, std::min(width, ball.live() + 1), [&](double part) {
        team_.checkpoint();
        if (width == narrowest) report(part);
      });
      std::vector<Id> left =
          take_proposals(answer, table, asked, places_, centroids_, {lists.heaps, lists.size, slots.data()}, team_);
      for (Id& slot : left) slot = slots[slot];
      slots = std::move(left);
    }
    std::vector<Id> ids(slots.size());
    std::ranges::transform(slots, ids.begin(), [&](Id slot) { return queries[slot]; });
    for_blocks(ids, lists.size, [&](std::span<const Id> block, Index begin, Scratch& scratch) {
      scan_block(block, {lists.heaps, lists.size, &slots[begin]}, {at_home, !at_home, b}, scratch);
    });
  }

  // Takes the queries through their own balls, or through the others, one ball at a time.
  void visit_by_engine(std::span<const Id> queries, const BoundLists& lists, bool at_home) {
    for (Id b = 0; b < std::ssize(balls_); ++b) {
      std::vector<Id> slots(queries.size());
      for_clusters(std::ssize(queries), [&](Index q, Scratch& scratch) {
        const Id x = queries[q];
        const bool visits =
            (homes_[x] == b) == at_home && (at_home || balls_[b].can_reach(cluster(x, scratch), lists[q].limit()));
        slots[q] = visits ? static_cast<Id>(q) : no_id;
      });
      std::erase(slots, no_id);
      scan_by_engine(b, at_home, queries, std::move(slots), lists, [](double) {});
    }
  }

  void search_by_engine(std::span<const Id> queries, Index size, const Receiver& receive) {
    Buffer<Candidate> heaps = empty_heaps(std::ssize(queries), size);
    const BoundLists lists{heaps.data(), size};
    for (const bool at_home : {true, false}) visit_by_engine(queries, lists, at_home);
    for_blocks(queries, size, [&](std::span<const Id> block, Index begin, Scratch& scratch) {
      deliver(block, lists.from(begin), receive, scratch);
    });
  }

  const Centroids& centroids_;
  Team& team_;
  Engine* engine_;
  Index features_;
  Index live_;
  Index built_with_ = 0;
  std::uint32_t edition_ = 0;
  std::vector<CodedBall> balls_;
  std::vector<Id> homes_;  // by id, as are the next two; no_id for the dead
  std::vector<Id> places_;
  std::vector<Id> groups_;
  std::vector<Id> gone_;  // since the last search, as is the next
  std::vector<Id> changed_;
  std::vector<Id> queries_;  // of the present search, by place
  std::vector<Scratch> scratch_;
};

}  // namespace

std::unique_ptr<BatchSearch> make_batch_search(const Centroids& centroids, Team& team, Engine* engine) {
  return std::make_unique<ByteSearch>(centroids, team, engine);
}

}  // namespace fasthclust
