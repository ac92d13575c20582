// For each cluster, a few candidates with lower bounds on their dissimilarities, and a floor that bounds all the rest.
// Under a reducible rule the bounds outlive merges, so one search answers many later questions. Under the others, a
// list answers for the clusters that have not changed since its search.
#pragma once

#include <array>

#include "neighbors/batch_search.hpp"
#include "neighbors/neighborhood.hpp"
#include "support/union_find.hpp"

namespace fasthclust {

class CandidateLists final : public Neighborhood {
 public:
  // The first search, of all the clusters, asks for `first_length` candidates each, and the others for `length`.
  CandidateLists(Centroids& centroids, std::unique_ptr<BatchSearch> batch_search, Index first_length, Index length,
                 Team& team);

  void restrict(const Scope& scope) override;
  void search(std::span<const Id> batch) override;
  void recall(std::span<const Id> batch) override;
  bool has_lists() const override { return true; }
  void within(Id x, double limit, std::vector<Neighbor>& found) override;
  void merge(std::span<const Merge> merges) override;
  void resize(Id x) override;

 private:
  struct Candidate {
    double bound;
    Id id;
    Id size : 31;  // of that cluster when the bound was found, which tells whether it has changed
    bool exact : 1;
  };
  struct List {
    std::vector<Candidate> candidates;  // in any order, all below the floor
    double floor = 0;
    Id size = 0;  // of its cluster when the bounds were found
    Id size_of_nearest = 0;
    Index births_seen = 0;  // the merges before its last search

    void shorten(Index most);
  };
  struct LastMerge {
    Join join{};
    Id gone = no_id;
  };
  using Pair = std::array<double, 2>;  // for the part that is gone, and the one that is kept

  Candidate candidate(Id id, double bound) const { return {bound, id, sizes_[id], false}; }
  bool is_current(const Candidate& other) const { return other.size == sizes_[other.id]; }
  double bound_after(const Join& join, const Pair& parts, double third_size) const;
  void update(Id x);
  void recall(Id x);
  void fill_lists(std::span<const Id> queries, Index length);
  bool is_hub(Id x) const;
  void follow_hub(const Merge& merge, const Join& join);
  void merge_lists(const Merge& merge, const Join& join);

  Centroids& centroids_;
  std::unique_ptr<BatchSearch> batch_search_;
  Index first_length_;
  Index length_;
  Team& team_;
  Update rule_;
  std::vector<List> lists_;
  std::vector<Id> sizes_;               // 0 for a cluster that is gone
  std::vector<LastMerge> last_merges_;  // by the cluster that was kept, under Ward's rule
  UnionFind heirs_;
  std::vector<Id> births_;  // the cluster that each merge kept, where the rule is not reducible
};

}  // namespace fasthclust
