#include "validation/consensus.hpp"

#include <algorithm>
#include <numeric>

namespace fasthclust {
namespace {

// Rows of whole vectors, so that the compiler's loop has no remainder.
class PaddedMemberships {
 public:
  explicit PaddedMemberships(const Memberships& memberships)
      : observations_(memberships.observations),
        width_(round_up(memberships.subsamples, 8)),
        clusters_(observations_ * width_, -1) {
    for (Index i = 0; i < observations_; ++i) {
      std::copy_n(memberships.clusters + i * memberships.subsamples, memberships.subsamples, &clusters_[i * width_]);
    }
  }

  // Writes the shares of i and each later observation.
  void shares(Index i, double* out) const {
    constexpr Index most_counted = 1 << 14;  // in 16 bits, of which a vector holds the most
    const std::int16_t* first = &clusters_[i * width_];
    for (Index j = i + 1; j < observations_; ++j) {
      const std::int16_t* second = &clusters_[j * width_];
      Index drawn = 0;
      Index together = 0;
      for (Index begin = 0; begin < width_; begin += most_counted) {
        std::uint16_t both = 0;
        std::uint16_t same = 0;
        for (Index s = begin; s < std::min(width_, begin + most_counted); ++s) {
          const bool is_drawn = static_cast<std::int16_t>(first[s] | second[s]) >= 0;
          both += static_cast<std::uint16_t>(is_drawn);
          same += static_cast<std::uint16_t>(is_drawn) & static_cast<std::uint16_t>(first[s] == second[s]);
        }
        drawn += both;
        together += same;
      }
      *out++ = static_cast<double>(together) / static_cast<double>(std::max<Index>(drawn, 1));
    }
  }

 private:
  Index observations_;
  Index width_;
  std::vector<std::int16_t> clusters_;
};

}  // namespace

void consensus_pairs(const Memberships& memberships, double* shares, Team& team) {
  const Index n = memberships.observations;
  const PaddedMemberships padded(memberships);
  team.for_each(n - 1, [&](Index i, int) { padded.shares(i, shares + (condensed_row(n, i) + i + 1)); });
}

ConsensusHistogram consensus_histogram(const Memberships& memberships, Index steps, Team& team) {
  const Index n = memberships.observations;
  const PaddedMemberships padded(memberships);
  std::vector<std::vector<Index>> counts(team.size(), std::vector<Index>(steps + 1));
  std::vector<double> sums(n);
  team.for_each(n - 1, [&](Index i, int thread) {
    std::vector<double> shares(n - 1 - i);
    padded.shares(i, shares.data());
    // Rounds up. The slack keeps a share that is exactly on a step from passing it by a rounding error.
    for (const double share : shares)
      ++counts[thread][static_cast<Index>(share * static_cast<double>(steps) + (1 - 1e-11))];
    sums[i] = std::reduce(shares.begin(), shares.end());
  });
  ConsensusHistogram histogram{std::vector<Index>(steps + 1), std::reduce(sums.begin(), sums.end())};
  for (const auto& own : counts) std::ranges::transform(own, histogram.counts, histogram.counts.begin(), std::plus());
  return histogram;
}

}  // namespace fasthclust
