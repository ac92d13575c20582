// The textbook algorithm sums every row of a cluster again for each observation that moves. Here the sums are
// updated instead, and handed down to the two parts. Updated sums round differently, so where the best candidates
// lie within the bound of that rounding, the textbook's sums decide between them.
#include "algorithms/divisive.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "distance/strips.hpp"
#include "distance/usable.hpp"

namespace fasthclust {
namespace {

// A stretch of the leaf order, whose members are in ascending order.
struct Cluster {
  Index begin;
  Index size;
  Index parent;         // the split that made it, or -1
  Index summed_size;    // its ancestor's size when the sums were last made afresh
  double summed_scale;  // and the largest of those sums
  bool equidistant;     // known to have one distance between all members, so that their textbook scores are equal
};

struct Split {
  Index gap;  // between the leaves at `gap` and `gap + 1`
  Index parent;
  double diameter;
};

class Divider {
 public:
  Divider(const Dissimilarities& source, Team& team)
      : source_(source),
        team_(team),
        order_(source.size()),
        to_party_(source.size()),
        to_splinter_(source.size()),
        score_(source.size()),
        row_(source.size()),
        moved_(source.size()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  Division run() {
    const Index n = source_.size();
    std::vector<Cluster> pending{{0, n, -1, n, infinity, false}};
    double separated = 0;
    while (!pending.empty()) {
      enter(pending.back());
      pending.pop_back();
      const double diameter = grow_splinter_group();
      const Index left = partition();
      const Index split = std::ssize(splits_);
      splits_.push_back({cluster_.begin + left - 1, cluster_.parent, diameter});
      for (const auto& [offset, size] : {std::pair{Index{0}, left}, std::pair{left, cluster_.size - left}}) {
        if (size > 1)
          pending.push_back({cluster_.begin + offset, size, split, cluster_.summed_size, cluster_.summed_scale,
                             cluster_.equidistant});
      }
      separated += static_cast<double>(left * (cluster_.size - left));
      team_.report(separated / static_cast<double>(pair_count(n)));
    }
    return {order_, merges()};
  }

 private:
  void enter(const Cluster& cluster) {
    cluster_ = cluster;
    members_ = std::span(order_).subspan(cluster.begin, cluster.size);
    party_sums_ = std::span(to_party_).subspan(cluster.begin, cluster.size);
    columns_ = columns_in_strips(source_, members_, team_);
    splinter_size_ = 0;
    std::fill_n(moved_.begin(), cluster.size, false);
    std::fill_n(to_splinter_.begin(), cluster.size, 0.0);
    // Subtraction leaves the rounding errors of large sums in small ones.
    constexpr double most_shrinkage = 1024;
    if (std::ranges::max(party_sums_) < cluster.summed_scale / most_shrinkage) sum_afresh();
  }

  void sum_afresh() {
    const Index size = cluster_.size;
    std::ranges::fill(party_sums_, 0.0);
    for (Index i = 0; i + 1 < size; ++i) {
      read_row(i, i + 1);
      require_usable(members_[i], members_.subspan(i + 1), &row_[i + 1]);
      double sum = party_sums_[i];
      for (Index j = i + 1; j < size; ++j) {
        sum += row_[j];
        party_sums_[j] += row_[j];
      }
      party_sums_[i] = sum;
      whole_numbers_ = whole_numbers_ && std::all_of(&row_[i + 1], row_.data() + size, is_small_whole_number);
    }
    cluster_.summed_size = size;
    cluster_.summed_scale = std::ranges::max(party_sums_);
    if (cluster_.summed_scale == infinity) throw std::range_error("The sums of the distances overflow. Rescale them.");
  }

  // Sums of these are exact in any order.
  static bool is_small_whole_number(double value) { return value < (1 << 22) && value == static_cast<int>(value); }

  // The distances from member i to the members from `first` on.
  void read_row(Index i, Index first = 0) {
    constexpr Index grain = 64 * Columns::alignment;
    const Index start = first - first % Columns::alignment;
    team_.for_ranges(cluster_.size - start, grain, [&](Index begin, Index end, int) {
      columns_->distances(members_.subspan(i, 1), start + begin, start + end, &row_[start + begin], grain);
    });
    row_[i] = 0;
  }

  // Returns the largest distance from a member of the splinter group.
  double grow_splinter_group() {
    double farthest = 0;
    for (Index next = best_candidate(); next >= 0; next = best_candidate()) {
      read_row(next);
      moved_[next] = true;
      ++splinter_size_;
      for (Index j = 0; j < cluster_.size; ++j) {
        party_sums_[j] -= row_[j];
        to_splinter_[j] += row_[j];
        farthest = std::max(farthest, row_[j]);
      }
    }
    return farthest;
  }

  // The first to move is the most remote. Later ones gain the most by moving.
  double score(double to_party, double to_splinter) const {
    if (splinter_size_ == 0) return to_party;
    return to_party / static_cast<double>(cluster_.size - splinter_size_ - 1) -
           to_splinter / static_cast<double>(splinter_size_);
  }

  double textbook_score(Index i) {
    read_row(i);
    double sums[2] = {0, 0};
    for (Index j = 0; j < cluster_.size; ++j) sums[moved_[j]] += row_[j];
    return score(sums[0], sums[1]);
  }

  // The member that moves next, or -1.
  Index best_candidate() {
    const Index size = cluster_.size;
    if (size - splinter_size_ == 1) return -1;
    for (Index i = 0; i < size; ++i) score_[i] = score(party_sums_[i], to_splinter_[i]);
    Index best = -1;
    double top = -infinity;
    double second = -infinity;
    for (Index i = 0; i < size; ++i) {
      if (moved_[i] || score_[i] <= second) continue;
      second = std::min(top, score_[i]);
      if (score_[i] > top) top = score_[best = i];
    }
    const double error =
        8 * std::numeric_limits<double>::epsilon() * static_cast<double>(cluster_.summed_size) * cluster_.summed_scale;
    const double slack = whole_numbers_ ? 0 : score(error, -error);
    if (top > -slack && (top - second < slack || top < slack)) return settle(top - slack);
    return splinter_size_ == 0 || top > 0 ? best : -1;
  }

  // As `best_candidate`, among the members that score at least `least`.
  Index settle(double least) {
    Index best = -1;
    Index last = -1;
    Index level_rows = 0;
    double top = splinter_size_ == 0 ? -infinity : 0;
    for (Index i = 0; i < cluster_.size; ++i) {
      if (moved_[i] || score_[i] < least) continue;
      const bool duplicate = last >= 0 && score_[i] == score_[last] && source_.pair(members_[i], members_[last]) == 0;
      if (duplicate) continue;
      last = i;
      if (const double value = textbook_score(i); value > top) {
        top = value;
        best = i;
      }
      if (cluster_.equidistant) return best;
      const auto row = std::span(row_).first(cluster_.size);
      const auto is_level = [&](double distance) { return distance == row[i == 0 ? 1 : 0]; };
      if (level_rows == i && std::ranges::all_of(row.first(i), is_level) &&
          std::ranges::all_of(row.subspan(i + 1), is_level)) {
        ++level_rows;
      }
    }
    cluster_.equidistant = level_rows == cluster_.size;
    return best;
  }

  // Puts the part with the first member on the left, and returns its size.
  Index partition() {
    std::vector<std::pair<Id, double>> right;
    Index left = 0;
    for (Index i = 0; i < cluster_.size; ++i) {
      const double own_sum = moved_[i] ? to_splinter_[i] : party_sums_[i];
      if (moved_[i] == moved_[0]) {
        members_[left] = members_[i];
        party_sums_[left++] = own_sum;
      } else {
        right.emplace_back(members_[i], own_sum);
      }
    }
    for (Index i = left; i < cluster_.size; ++i) std::tie(members_[i], party_sums_[i]) = right[i - left];
    return left;
  }

  Merges merges() {
    // A split has seen every pair but those within its old party, and comes before the splits of that party.
    for (Index s = std::ssize(splits_) - 1; s > 0; --s) {
      double& diameter = splits_[splits_[s].parent].diameter;
      diameter = std::max(diameter, splits_[s].diameter);
    }
    // Of gaps at one height, R closes the rightmost first.
    Merges result(splits_.size());
    for (const Split& split : splits_) {
      result.rbegin()[split.gap] = {order_[split.gap], order_[split.gap + 1],
                                    std::ldexp(split.diameter, source_.exponent())};
    }
    sort_by_height(result, team_);
    return result;
  }

  const Dissimilarities& source_;
  Team& team_;
  std::vector<Id> order_;
  std::vector<double> to_party_;  // by place in the order: the sum of distances to its cluster's unmoved members
  std::vector<Split> splits_;
  bool whole_numbers_ = true;

  // The cluster that is being split. The vectors are indexed by place in it.
  Cluster cluster_{};
  std::span<Id> members_;
  std::span<double> party_sums_;
  std::unique_ptr<Columns> columns_;
  Index splinter_size_ = 0;
  std::vector<double> to_splinter_;
  std::vector<double> score_;
  std::vector<double> row_;
  std::vector<std::uint8_t> moved_;
};

}  // namespace

Division divide(const Dissimilarities& dissimilarities, Team& team) { return Divider(dissimilarities, team).run(); }

}  // namespace fasthclust
