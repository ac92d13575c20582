// Dissimilarities between clusters, kept as lazy rows.
//
// The input is only read. A cluster gets a contiguous row when it is first needed, a merge is one vector pass over
// two rows, and the result stays in the pool. Columns are never written: a row catches up with the clusters that
// were born since its last use by reading their rows.
//
// A cluster's entry in a row is at its position. Positions are dealt out anew when enough have died, which starts a
// new epoch. A row keeps the positions of its own epoch until it is used again.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "distance/checked_view.hpp"
#include "formulas/lance_williams.hpp"
#include "matrix/row_arena.hpp"
#include "matrix/rows.hpp"
#include "simd/row_kernels.hpp"
#include "support/team.hpp"

namespace fasthclust {

class RowPool final : public Rows {
 public:
  // `sizes` may be empty.
  RowPool(const CheckedView& view, Update rule, std::span<const double> sizes, Team& team);

  // The most that a pool of n clusters can take, whatever the data.
  static double most_bytes(Index n);

  Index size() const override { return std::ssize(rows_); }
  bool is_live(Id x) const override { return rows_[x].born != dead; }
  double distance(Id x, Id y) const override;
  Neighbor nearest(Id x) override;
  Neighbor nearest_above(Id x) override;
  std::vector<Neighbor> start_greedy() override;
  void set_ceiling(Id x, double ceiling) override { ceilings_[position_of(x)] = ceiling; }
  const Merged& merge(Id gone, Id kept, double height) override;

  // Whether the last `nearest_above`, if it gave a merged cluster, saw another that was just as near.
  bool was_tied() const { return was_tied_; }

  // The clusters within rounding of the nearest. The result lasts until the next call.
  std::span<const Neighbor> all_nearest(Id x);

 private:
  static constexpr Id dead = -1;
  static constexpr Index run_length = 256;

  struct Row {
    double* values = nullptr;
    double size = 1;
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
    const Id* positions;  // of its epoch
    Id position;
    Id born;

    const double* entry(Id x) const { return values + positions[x]; }
  };
  // A range of positions, and the unit of work for a thread. The live slots are dealt to the segments in short runs, in
  // turn. So each has its slots in order, and an equal share of the dear reads down a column of the input.
  // Within an epoch only that thread writes to it, which keeps it in one cache.
  struct alignas(128) Segment {
    Index begin = 0;
    Index filled = 0;                  // the end of the positions that have a slot
    Index end = 0;                     // with padding
    std::vector<Single> singles;       // by position; for a stored matrix
    std::unique_ptr<Columns> columns;  // otherwise
    std::vector<Pooled> pooled;        // by birth
    alignas(128) Merged found;

    bool holds(Index position) const { return position >= begin && position < end; }
  };
  // The work that brings a row up to date.
  struct Refresh {
    Row old;
    double* values = nullptr;
    Id slot = no_id;
    bool above_only = false;  // whether only the higher slots matter
  };
  struct Fusion {
    Refresh lower;
    Refresh higher;
    double height = 0;
    Id kept = no_id;
    Id born = 0;
  };

  bool is_greedy() const { return ceilings_.size() > 0; }
  bool outgrows_cache() const { return size() > 2200; }
  Id epoch() const { return static_cast<Id>(positions_.size() - 1); }
  Id position_of(Id x) const { return positions_.back()[x]; }
  Index dealt(Index ranks, Index segment) const;
  Index first_from(Id x, const Segment& segment) const;
  template <class Body>
  void for_each_segment(const Body& body);

  void start_epoch();
  void list_clusters(Segment& segment);
  Refresh begin_refresh(Id x);
  void refresh(const Refresh& work, const Segment& segment) const;
  void load_singles(const Refresh& work, const Segment& segment) const;
  void end_refresh(const Refresh& work);
  void find_nearest(const double* values, Index from, Segment& segment) const;
  Neighbor nearest_of_segments() const;
  Neighbor scan(const Refresh& work, bool above_only);
  std::optional<Neighbor> recall_nearest_above(Id x);
  bool has_rival(const double* values, const Neighbor& nearest) const;
  void retire(const Refresh& work, Segment& segment);
  void fuse(const Fusion& fusion, Segment& segment);

  const CheckedView& view_;
  const StoredMatrix* matrix_;
  const RowKernels& kernels_;
  Update rule_;
  Team& team_;
  Index length_ = 0;                        // of a row in this epoch, with padding
  std::vector<Row> rows_;                   // by slot
  std::vector<std::vector<Id>> positions_;  // by epoch and slot
  std::vector<Id> members_;                 // the slots that were live when this epoch began, in order
  std::vector<Id> ranks_;                   // by slot: its place among those
  std::vector<Id> slots_;                   // by position, as are the next three
  Buffer<double> sizes_;
  Buffer<double> ceilings_;
  std::vector<Id> undercut_;
  std::vector<Segment> segments_;

  // The rest changes at every step, and only the leader reads it.
  alignas(128) Id merges_ = 0;
  Index pooled_count_ = 0;
  RowArena arena_;
  Merged merged_;
  bool was_tied_ = false;
  std::vector<Neighbor> all_nearest_;
  // By slot: the nearest higher observation at the last scan, or no_id and a bound on its distance.
  std::vector<Neighbor> singles_above_;
  std::vector<Id> cached_singles_;  // the observations that have a row, oldest first
};

}  // namespace fasthclust
