// The batch search in 8 bits. Clusters are coded relative to the middle of their ball, and a query anew for each ball
// that it can reach. docs/search.md has the method.
#include "neighbors/batch_search.hpp"

#include <numeric>

#include "neighbors/ball_partition.hpp"
#include "neighbors/code_scan.hpp"
#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

// The lists of a batch stay below this many entries for each thread, unless it visits each pair once.
constexpr Index most_entries = 1 << 18;
constexpr Index longest_for_pairs = 128;

// A thread's part of a scan should take longer than handing it over.
constexpr Index least_words_per_part = 1 << 15;

struct CodedBall {
  std::vector<double> middle;
  CodeTable table;
  double radius = 0;
  double greatest_term = -infinity;
  Id group = no_id;  // if all its members are in one

  void admit(const Code& code) {
    table.admit(code);
    radius = std::max(radius, code.length * (1 + code.blur));
    greatest_term = std::max(greatest_term, code.term);
  }
};

struct alignas(128) Scratch {
  explicit Scratch(Index features) : encoder(features), center(features) {}

  Encoder encoder;
  std::vector<double> center;
  std::vector<double> centers;  // of the queries
  CodeTable queries;
  std::vector<Id> slots;
  std::vector<Neighbor> heaps;
};

class ByteSearch final : public BatchSearch {
 public:
  ByteSearch(const Centroids& centroids, Team& team)
      : centroids_(centroids),
        team_(team),
        features_(centroids.features()),
        live_(centroids.count()),
        homes_(live_, 0),
        places_(live_),
        groups_(live_) {
    std::iota(groups_.begin(), groups_.end(), 0);
    for (int thread = 0; thread < team.size(); ++thread) scratch_.emplace_back(features_);
  }

  void search(std::span<const Id> queries, Index length, const Receiver& receive) override {
    if (queries.empty()) return;
    catch_up();
    const Index size = std::min(length, live_ - 1) + 1;  // The last entry is the floor.
    if (std::ssize(queries) == live_ && size <= longest_for_pairs && live_ > queries_per_scan) {
      search_all(size, receive);
      return;
    }
    std::vector<Id> sorted;
    if (balls_.size() > 1) {
      sorted.assign(queries.begin(), queries.end());
      std::ranges::sort(sorted, {}, [&](Id x) { return homes_[x]; });
      queries = sorted;
    }
    const Index most = std::clamp<Index>(std::min(most_entries / size, (1 << 18) / features_), 8, queries_per_scan);
    const Index parts = std::clamp<Index>(live_ * ceil_div(features_, 4) / least_words_per_part, 1, team_.size());
    if (std::ssize(queries) <= std::min<Index>(most, Index{32} * team_.size()) && parts > 1) {
      search_in_parts(queries, size, static_cast<int>(parts), receive);
    } else {
      search_in_blocks(queries, size, most, receive);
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
    for (CodedBall& ball : balls_) set_groups(ball);
  }

 private:
  void set_groups(CodedBall& ball) const {
    for (Index place = 0; place < ball.table.count(); ++place) {
      const Id group = groups_[ball.table[place].id];
      ball.table.set_group(place, group);
      ball.group = place == 0 || group == ball.group ? group : no_id;
    }
  }

  Code encode(Id x, const double* center, const CodedBall& ball, Encoder& encoder) const {
    Code code = encoder.encode(center, ball.middle.data(), centroids_.rounding_of_center(x));
    code.term = centroids_.term(x);
    code.id = x;
    code.group = groups_[x];
    return code;
  }

  // Codes the clusters in the places that they have.
  void write_codes(std::span<const Id> ids) {
    team_.for_ranges(std::ssize(ids), round_up(ceil_div(1 << 14, features_), strip_width),
                     [&](Index begin, Index end, int thread) {
                       Scratch& scratch = scratch_[thread];
                       for (const Id x : ids.subspan(begin, end - begin)) {
                         CodedBall& ball = balls_[homes_[x]];
                         centroids_.write_center(x, scratch.center.data());
                         const Code code = encode(x, scratch.center.data(), ball, scratch.encoder);
                         ball.table.set(places_[x], code, scratch.encoder.words());
                       }
                     });
    for (const Id x : ids) balls_[homes_[x]].admit(balls_[homes_[x]].table[places_[x]]);
  }

  void build() {
    std::vector<Id> ids;
    for (Id x = 0; x < std::ssize(homes_); ++x) {
      if (homes_[x] != no_id) ids.push_back(x);
    }
    balls_.clear();
    for (Ball& ball : partition_into_balls(centroids_, ids, team_)) {
      const CodeSpace space{features_, centroids_.rule() == Update::linear_ward,
                            std::ldexp(1.0, -std::ilogb(std::max(ball.typical_radius, 1e-140)))};
      const Index count = std::ssize(ball.members);
      for (Id place = 0; place < count; ++place) {
        homes_[ball.members[place]] = static_cast<Id>(balls_.size());
        places_[ball.members[place]] = place;
      }
      balls_.push_back({std::move(ball.middle), CodeTable(space, count)});
      balls_.back().table.resize(count);
    }
    write_codes(ids);
    for (CodedBall& ball : balls_) set_groups(ball);
    built_with_ = live_;
  }

  // Brings the codes up to date with the merges.
  void catch_up() {
    const bool afresh = balls_.empty() || (balls_.size() > 1 ? 2 : 8) * live_ < built_with_;
    for (const Id x : gone_) {
      if (!afresh) {
        CodeTable& table = balls_[homes_[x]].table;
        places_[table[table.count() - 1].id] = places_[x];
        table.remove(places_[x]);
      }
      homes_[x] = no_id;
    }
    if (afresh) {
      build();
    } else {
      std::erase_if(changed_, [&](Id x) { return homes_[x] == no_id; });
      std::ranges::sort(changed_, {}, [&](Id x) { return std::pair(homes_[x], places_[x]); });
      changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
      write_codes(changed_);
    }
    gone_.clear();
    changed_.clear();
  }

  bool can_reach(Id x, const double* center, const CodedBall& ball, double limit) const {
    if (ball.group == groups_[x]) return false;
    if (limit == infinity) return true;
    const double length = std::sqrt(kernels<ByteKernels>().squared_distance(center, ball.middle.data(), features_));
    const double gap = std::max(0.0, length * (1 - 0x1p-30) - ball.radius - centroids_.rounding_of_center(x));
    return ball.table.space().dissimilarity(gap * gap, centroids_.term(x) + ball.greatest_term) <= limit;
  }

  // Offers the queries, which are in the order of their balls, one part of each ball. A query's own ball comes first,
  // which usually puts the others out of reach.
  void scan_balls(std::span<const Id> queries, const BoundLists& lists, bool skip_homes, Index part, Index parts,
                  Scratch& scratch) const {
    const Index count = std::ssize(queries);
    if (scratch.queries.capacity() < count) {
      scratch.queries = CodeTable(balls_[0].table.space(), count);
      scratch.centers.resize(scratch.queries.capacity() * features_);
    }
    for (Index q = 0; q < count; ++q) centroids_.write_center(queries[q], &scratch.centers[q * features_]);
    const auto visit = [&](Id b, bool at_home) {
      const CodedBall& ball = balls_[b];
      if (ball.table.count() == 0) return;
      scratch.queries.reset(ball.table.space());
      scratch.slots.clear();
      for (Id q = 0; q < count; ++q) {
        const double* center = &scratch.centers[q * features_];
        if ((homes_[queries[q]] == b) != at_home || !can_reach(queries[q], center, ball, lists[q].limit())) continue;
        scratch.queries.push_back(encode(queries[q], center, ball, scratch.encoder), scratch.encoder.words());
        scratch.slots.push_back(q);
      }
      if (scratch.slots.empty()) return;
      scan(scratch.queries, ball.table, part, parts, {lists.heaps, lists.size, scratch.slots.data()}, team_);
    };
    for (Id b = homes_[queries.front()]; b <= homes_[queries.back()] && !skip_homes; ++b) visit(b, true);
    for (Id b = 0; b < std::ssize(balls_); ++b) visit(b, false);
  }

  static BoundLists empty_lists(Index count, Index size, Scratch& scratch) {
    scratch.heaps.assign(count * size, Neighbor());
    return {scratch.heaps.data(), size};
  }

  static void deliver(std::span<const Id> queries, const BoundLists& lists, const Receiver& receive) {
    for (Index q = 0; q < std::ssize(queries); ++q) {
      const std::span<Neighbor> rest = lists[q].entries().subspan(1);
      const auto end = std::remove_if(rest.begin(), rest.end(), [](const Neighbor& y) { return y.id == no_id; });
      receive(queries[q], {rest.begin(), end}, lists[q].limit());
    }
  }

  // Few queries: each thread takes them all through its own part of the codes, which then stays in its cache.
  void search_in_parts(std::span<const Id> queries, Index size, int parts, const Receiver& receive) {
    const Index count = std::ssize(queries);
    team_.for_each_share(parts, [=, this](int part) {
      scan_balls(queries, empty_lists(count, size, scratch_[part]), false, part, parts, scratch_[part]);
    });
    team_.for_ranges(count, ceil_div(32, size), [&](Index begin, Index end, int) {
      const BoundLists lists{scratch_[0].heaps.data(), size};
      for (int part = 1; part < parts; ++part) {
        for (Index i = begin * size; i < end * size; ++i) lists[i / size].offer(scratch_[part].heaps[i]);
      }
      deliver(queries.subspan(begin, end - begin), lists.from(begin), receive);
    });
  }

  void search_in_blocks(std::span<const Id> queries, Index size, Index most, const Receiver& receive) {
    const Index count = std::ssize(queries);
    const Index blocks = round_up(ceil_div(count, most), team_.size());
    team_.for_ranges(count, round_up(ceil_div(count, blocks), 8), [&](Index begin, Index end, int thread) {
      const BoundLists lists = empty_lists(end - begin, size, scratch_[thread]);
      scan_balls(queries.subspan(begin, end - begin), lists, false, 0, 1, scratch_[thread]);
      deliver(queries.subspan(begin, end - begin), lists, receive);
      if (count == live_ && thread == 0) team_.report(static_cast<double>(end) / count);
    });
  }

  void search_all(Index size, const Receiver& receive) {
    std::vector<Id> queries;
    std::vector<Index> starts;
    double pairs = 0;
    for (const CodedBall& ball : balls_) {
      starts.push_back(std::ssize(queries));
      for (Index place = 0; place < ball.table.count(); ++place) queries.push_back(ball.table[place].id);
      pairs += pair_count(ball.table.count() + 1);
    }
    Buffer<Neighbor> heaps(live_ * size);
    const BoundLists lists{heaps.data(), size};
    team_.for_ranges(live_, 1024, [&](Index begin, Index end, int) {
      for (Index q = begin; q < end; ++q) lists[q].clear();
    });

    const auto is_large = [&](Index b) { return balls_[b].table.count() * 4 * team_.size() > live_; };
    team_.for_each(std::ssize(balls_), [&](Index b, int) {
      Team alone = team_.solo();
      if (!is_large(b)) scan_pairs(balls_[b].table, lists.from(starts[b]), alone, [](double) {});
    });
    double done = 0;
    for (Index b = 0; b < std::ssize(balls_); ++b) {
      const double share = pair_count(balls_[b].table.count() + 1) / pairs;
      if (is_large(b)) {
        scan_pairs(balls_[b].table, lists.from(starts[b]), team_, [&](double s) { team_.report(done + s * share); });
      }
      done += share;
    }
    const Index grain = std::clamp<Index>((1 << 18) / features_, 8, queries_per_scan);
    team_.for_ranges(live_, grain, [&](Index begin, Index end, int thread) {
      const auto block = std::span(queries).subspan(begin, end - begin);
      if (balls_.size() > 1) scan_balls(block, lists.from(begin), true, 0, 1, scratch_[thread]);
      deliver(block, lists.from(begin), receive);
    });
  }

  const Centroids& centroids_;
  Team& team_;
  Index features_;
  Index live_;
  Index built_with_ = 0;
  std::vector<CodedBall> balls_;
  std::vector<Id> homes_;  // by id, as are the next two; no_id for the dead
  std::vector<Id> places_;
  std::vector<Id> groups_;
  std::vector<Id> gone_;  // since the last search, as is the next
  std::vector<Id> changed_;
  std::vector<Scratch> scratch_;
};

}  // namespace

std::unique_ptr<BatchSearch> make_batch_search(const Centroids& centroids, Team& team) {
  return std::make_unique<ByteSearch>(centroids, team);
}

}  // namespace fasthclust
