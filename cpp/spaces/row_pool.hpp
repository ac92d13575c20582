// Dissimilarities between clusters, kept as lazy rows.
//
// The input is only read. A cluster gets a contiguous row when it is first needed, a merge is one vector pass over
// two rows, and the result stays in the pool. Columns are never written: a row catches up with the clusters that
// were born since its last use by reading their rows.
//
// A cluster's entry in a row is at its position, and positions keep the order of the slots. They are compacted when
// enough have died, which starts a new epoch. A row keeps the positions of its own epoch until it is used again.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "formulas/lance_williams.hpp"
#include "formulas/ties.hpp"
#include "simd/row_kernels.hpp"
#include "spaces/reader.hpp"
#include "spaces/row_arena.hpp"
#include "spaces/rows.hpp"
#include "support/team.hpp"

namespace fasthclust {

class RowPool final : public Rows {
 public:
  // `sizes` may be empty. Unless it may choose, `merge` throws Tie if either cluster has another as near.
  RowPool(const Reader& reader, Update rule, std::span<const double> sizes, OnTie on_tie, Team& team);

  // The most that a pool of n clusters can take, whatever the data.
  static double most_bytes(Index n);

  Index size() const override { return std::ssize(rows_); }
  bool is_live(Id x) const override { return rows_[x].born != dead; }
  double distance(Id x, Id y) const override;
  Neighbor nearest(Id x) override;
  Neighbor nearest_above(Id x) override;
  std::vector<Neighbor> start_greedy() override;
  void set_ceiling(Id x, double ceiling) override { ceilings_[position_of(x)] = ceiling; }
  const Merged& merge(Id gone, Id kept) override;

 private:
  static constexpr Id dead = -1;

  struct Row {
    double* values = nullptr;
    Id epoch = 0;
    Id born = 0;  // the number of the merge that made the cluster, from 1
    Id seen = 0;  // the number of merges that the values reflect
  };
  struct Single {
    Id position;
    Id slot;
    Index offset;  // of its row in a stored matrix
  };
  struct Pooled {
    const double* values;
    Id position;
    Id born;
    Id epoch;
  };
  // A range of positions. It is the unit of work for a thread, and its part of a row fits in the first cache.
  struct alignas(64) Segment {
    Index begin = 0;
    Index end = 0;
    std::vector<Single> singles;       // by position; for a stored matrix
    std::unique_ptr<Columns> columns;  // otherwise
    std::vector<Pooled> pooled;        // by birth
    alignas(64) Least least{};
    Index undercut_count = 0;
  };
  // The work that brings a row up to date.
  struct Refresh {
    Id slot = no_id;
    Row old;
    double* values = nullptr;
    Index from = 0;  // the first position that matters
  };

  Id position_of(Id x) const { return positions_.back()[x]; }
  Segment& segment_of(Id x) { return segments_[position_of(x) / segment_length_]; }
  std::vector<Pooled>::iterator pooled_entry(Id x);

  void start_epoch();
  Refresh begin_refresh(Id x);
  void refresh(const Refresh& work, const Segment& segment) const;
  void load_singles(const Refresh& work, const Segment& segment) const;
  void end_refresh(const Refresh& work);
  Neighbor scan(const Refresh& work, Index from);
  Neighbor least_of_segments(Index first) const;
  std::optional<Neighbor> recall_nearest_above(Id x) const;
  void retire(Id x);

  const Reader& reader_;
  const StoredMatrix* matrix_;
  const RowKernels& kernels_;
  Update rule_;
  OnTie on_tie_;
  Team& team_;
  Index segment_length_ = 0;
  Index length_ = 0;  // of a row in this epoch, with padding
  Id merges_ = 0;
  Index pooled_count_ = 0;
  RowArena arena_;
  Merged merged_;
  std::vector<Row> rows_;                   // by slot
  std::vector<std::vector<Id>> positions_;  // by epoch and slot
  std::vector<Id> slots_;                   // by position, as are the next three
  Buffer<double> sizes_;
  Buffer<double> ceilings_;
  std::vector<Id> undercut_;
  std::vector<Segment> segments_;
  // By slot: the nearest higher observation at the last scan, or no_id and a bound on its distance.
  std::vector<Neighbor> singles_above_;
  std::vector<Id> cached_singles_;  // the observations that have a row, oldest first
};

}  // namespace fasthclust
