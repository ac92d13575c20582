// The batch search in 8 bits. Clusters are coded relative to the middle of their ball, and a query anew for each ball
// that it can reach. docs/search.md has the method.
#include "neighbors/batch_search.hpp"

#include <numeric>

#include "neighbors/coded_clusters.hpp"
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

// Up to this size, a few queries are quicker without the sketches of a ball.
constexpr Index most_bytes_to_scan_whole = 1 << 21;

struct alignas(128) Scratch {
  explicit Scratch(Index features) : encoder(features) {}

  Encoder encoder;
  std::vector<double> centers;  // of a block of queries
  std::vector<Id> chosen;       // from the block
  std::vector<Id> slots;
  Codes queries;
  std::vector<Candidate> heaps;
  Buffer<std::int32_t> products;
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
      : centroids_(centroids), team_(team), engine_(engine), features_(centroids.features()), coded_(centroids, team) {
    for (int thread = 0; thread < team.size(); ++thread) scratch_.emplace_back(features_);
  }

  void search(std::span<const Id> batch, Index length, const Receiver& receive) override {
    if (batch.empty()) return;
    const Index count = std::ssize(batch);
    const Index size = std::min(length, coded_.live() - 1) + 1;  // The last entry is the floor.
    const bool all = count == coded_.live() && size <= longest_for_pairs && coded_.live() > CodeScan::most_queries;
    coded_.catch_up(all ? CodedClusters::all : count);
    if (all) return search_all(size, receive);

    queries_.assign(batch.begin(), batch.end());
    coded_.sort_by_place(queries_);
    const Index parts = std::clamp<Index>(coded_.live() * features_ / least_bytes_per_part, 1, team_.size());
    if (suits_engine(count, coded_.live())) {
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

  void follow(std::span<const Merge> merges) override { coded_.follow(merges); }
  void regroup(std::span<const Id> groups) override { coded_.regroup(groups); }

 private:
  Index block_size(Index size) const {
    return std::clamp<Index>(most_entries / std::max(size, features_), 8, CodeScan::most_queries);
  }

  // Limits to start from spare most of the changes to the lists. Where there are sketches, near clusters have near
  // places, and a look around `place` gives them.
  void guess_from_nearby(const Codes& queries, Index first, Index last, const CodedBall& ball, Index place,
                         const BoundLists& lists) const {
    const Index span = std::min(ceil_div(std::max<Index>(3 * lists.size, 128), panel_width), ball.panels());
    const Index begin = std::clamp<Index>(place / panel_width - span / 2, 0, ball.panels() - span);
    CodeScan(&centroids_, team_)
        .guess_limits(queries, first, last, ball.codes(), {begin, begin + span}, lists.size, lists);
  }

  // Elsewhere a sample gives limits that are nearly always high enough.
  void guess_from_sample(const Codes& queries, Index first, Index last, const CodedBall& ball,
                         const BoundLists& lists) const {
    const Index every = std::max<Index>(24, ball.panels() / 32);
    if (ball.panels() < 2 * every || ball.live() < 8 * lists.size) return;
    const double expected = static_cast<double>(lists.size * ceil_div(ball.panels(), every)) / ball.panels();
    const auto rank = static_cast<Index>(expected + 2.6 * std::sqrt(expected) + 2);
    CodeScan(&centroids_, team_)
        .guess_limits(queries, first, last, ball.codes(), {0, ball.panels(), every}, rank, lists);
  }

  // For the chosen queries in their own ball. A few can keep their products with all the panels, which gives the best
  // limits. It then returns those products.
  const std::int32_t* guess_limits(const CodedBall& ball, std::span<const Id> block, CodeScan::Panels part,
                                   const BoundLists& lists, Scratch& scratch) const {
    const Index count = std::ssize(scratch.chosen);
    const Index products = count * ceil_div(part.end - part.begin, part.every) * panel_width;
    const bool few = count <= strip_width && products <= most_entries;
    if (ball.codes().has_sketches() && (!few || ball.places() * features_ > most_bytes_to_scan_whole)) {
      for (Index i = 0; i < count; ++i) {
        guess_from_nearby(scratch.queries, i, i + 1, ball, coded_.places()[block[scratch.chosen[i]]], lists);
      }
    } else if (few) {
      if (scratch.products.size() < products)
        scratch.products = Buffer<std::int32_t>(std::min(2 * products, most_entries));
      CodeScan(&centroids_, team_)
          .guess_limits(scratch.queries, 0, count, ball.codes(), part, lists.size, lists, scratch.products.data());
      return scratch.products.data();
    } else {
      guess_from_sample(scratch.queries, 0, count, ball, lists);
    }
    return nullptr;
  }

  // Takes a block of queries, sorted by place, through the balls. A query's own ball comes first, which usually puts
  // the others out of reach.
  void scan_block(std::span<const Id> block, const BoundLists& lists, const Route& route, Scratch& scratch) const {
    const Index count = std::ssize(block);
    scratch.centers.resize(std::max<Index>(count * features_, std::ssize(scratch.centers)));
    for (Index q = 0; q < count; ++q) centroids_.write_center(block[q], &scratch.centers[q * features_]);
    const auto query = [&](Id q) -> CodedBall::Cluster {
      return {block[q], coded_.group(block[q]), &scratch.centers[q * features_]};
    };
    const auto visit = [&](Id b, bool at_home) {
      if (route.only != no_id && route.only != b) return;
      const CodedBall& ball = coded_.balls()[b];
      scratch.chosen.clear();
      scratch.slots.clear();
      for (Id q = 0; q < count; ++q) {
        if ((coded_.home(block[q]) == b) != at_home || !ball.can_reach(query(q), lists[q].limit())) continue;
        scratch.chosen.push_back(q);
        scratch.slots.push_back(static_cast<Id>(lists.slot(q)));
      }
      const Index chosen = std::ssize(scratch.chosen);
      if (chosen == 0) return;
      ball.prepare(scratch.queries, chosen);
      for (Index i = 0; i < chosen; ++i) ball.write(query(scratch.chosen[i]), scratch.encoder, scratch.queries, i);
      const BoundLists theirs{lists.heaps, lists.size, scratch.slots.data()};
      // With sketches, most of a query's work is around its own place, which the parts must then share.
      const auto part = ball.codes().has_sketches() ? CodeScan::Panels{route.part, ball.panels(), route.parts}
                                                    : CodeScan::Panels{ball.panels() * route.part / route.parts,
                                                                       ball.panels() * (route.part + 1) / route.parts};
      const auto* products = at_home && route.guesses ? guess_limits(ball, block, part, theirs, scratch) : nullptr;
      CodeScan(&centroids_, team_).across(scratch.queries, 0, chosen, ball.codes(), part, theirs, products);
    };
    for (Id b = coded_.home(block.front()); b <= coded_.home(block.back()) && route.homes; ++b) visit(b, true);
    for (Id b = 0; b < std::ssize(coded_.balls()) && route.others; ++b) visit(b, false);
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
      if (std::ssize(queries_) == coded_.live()) team_.report(static_cast<double>(begin) / coded_.live());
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
    for (const CodedBall& ball : coded_.balls()) {
      starts.push_back(std::ssize(queries_));
      for (Index place = 0; place < ball.places(); ++place) queries_.push_back(ball.id_at(place));
      pairs += pair_count(ball.places() + 1);
    }
    Buffer<Candidate> heaps = empty_heaps(coded_.live(), size);
    const BoundLists lists{heaps.data(), size};

    const auto is_large = [&](const CodedBall& ball) {
      return ball.places() * 4 * team_.size() > coded_.live() || suits_engine(ball.places(), ball.places());
    };
    team_.for_each(std::ssize(coded_.balls()), [&](Index b, int) {
      Team alone = team_.solo();
      if (!is_large(coded_.balls()[b]))
        CodeScan(&centroids_, alone).pairs(coded_.balls()[b].codes(), lists.from(starts[b]), [](double) {});
    });
    double done = 0;
    for (Id b = 0; b < std::ssize(coded_.balls()); ++b) {
      const CodedBall& ball = coded_.balls()[b];
      const double share = pair_count(ball.places() + 1) / pairs;
      const auto report = [&](double part) { team_.report(done + part * share); };
      if (suits_engine(ball.places(), ball.places())) {
        std::vector<Id> slots(ball.places());
        std::iota(slots.begin(), slots.end(), starts[b]);
        scan_by_engine(b, true, queries_, std::move(slots), lists, report);
      } else if (is_large(ball)) {
        team_.for_ranges(ball.places(), 2 * panel_width, [&](Index begin, Index end, int) {
          if (!ball.codes().has_sketches())
            return guess_from_sample(ball.codes(), begin, end, ball, lists.from(starts[b]));
          guess_from_nearby(ball.codes(), begin, end, ball, (begin + end) / 2, lists.from(starts[b]));
        });
        CodeScan(&centroids_, team_).pairs(ball.codes(), lists.from(starts[b]), report);
      }
      done += share;
    }
    const bool by_engine = suits_engine(coded_.live(), coded_.live());
    if (by_engine && coded_.balls().size() > 1) visit_by_engine(queries_, lists, false);
    for_blocks(queries_, size, [&](std::span<const Id> block, Index begin, Scratch& scratch) {
      if (!by_engine && coded_.balls().size() > 1) scan_block(block, lists.from(begin), {.homes = false}, scratch);
      deliver(block, lists.from(begin), receive, scratch);
    });
  }

  bool suits_engine(Index queries, Index codes) const {
    return engine_ != nullptr && static_cast<double>(queries) * codes * features_ > engine_->least_products();
  }

  // Takes the queries in `slots` through one ball. What the engine cannot prove with wider lists is scanned here.
  void scan_by_engine(Id b, bool at_home, std::span<const Id> queries, std::vector<Id> slots, const BoundLists& lists,
                      const Engine::Report& report) {
    const CodedBall& ball = coded_.balls()[b];
    const CodeTable& table = ball.codes().full;
    const Index narrowest = lists.size + 2 + lists.size / 16;
    for (Index width = narrowest; width <= 16 * narrowest && suits_engine(std::ssize(slots), ball.live()); width *= 4) {
      const bool own = at_home && std::ssize(slots) == ball.places() && width == narrowest;
      Codes coded;
      ball.prepare(coded, own ? 0 : std::ssize(slots), false);
      coded_.for_clusters(coded.full.count(), [&](Index i, int thread) {
        ball.write(coded_.cluster(queries[slots[i]], thread), scratch_[thread].encoder, coded, i);
      });
      const CodeTable& asked = own ? table : coded.full;
      const Engine::Answer answer = engine_->scan(b, table, asked, std::min(width, ball.live() + 1), [&](double part) {
        team_.checkpoint();
        if (width == narrowest) report(part);
      });
      std::vector<Id> left = take_proposals(answer, table, asked, coded_.places(), centroids_,
                                            {lists.heaps, lists.size, slots.data()}, team_);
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
    for (Id b = 0; b < std::ssize(coded_.balls()); ++b) {
      std::vector<Id> slots(queries.size());
      coded_.for_clusters(std::ssize(queries), [&](Index q, int thread) {
        const Id x = queries[q];
        const bool visits = (coded_.home(x) == b) == at_home &&
                            (at_home || coded_.balls()[b].can_reach(coded_.cluster(x, thread), lists[q].limit()));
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
  CodedClusters coded_;
  std::vector<Id> queries_;  // of the present search, by place
  std::vector<Scratch> scratch_;
};

}  // namespace

std::unique_ptr<BatchSearch> make_batch_search(const Centroids& centroids, Team& team, Engine* engine) {
  return std::make_unique<ByteSearch>(centroids, team, engine);
}

}  // namespace fasthclust
