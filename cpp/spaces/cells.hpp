// The finder for many features. It groups the centres into cells, skips the cells whose ball is out of reach, and
// filters the others with a float32 matrix product.
//
// Points and queries are taken relative to the middle of the cell. With q and y such vectors in d dimensions, the
// computed |y|^2 - 2 q.y is within g (|y|^2 + min(|q|^2, 2 |q| |y|)) of the true one, for g = (2 d + 16) 2^-24: each
// rounding of an input or a sum costs at most 2^-24 (|y|^2 + 2 |q| |y|). The norms are lowered by that much, which
// makes the result a lower bound. It stays tight for a cluster far from the origin, and for a query far from a cell.
#pragma once

#include <vector>

#include "points/centroids.hpp"
#include "spaces/finder.hpp"

namespace fasthclust {

class Cells final : public Finder {
 public:
  Cells(const Centroids& centroids, Team& team);

  void search(std::span<Probe* const> probes, int part, int parts) const override;
  int useful_parts() const override;
  bool gains_from_order() const override { return true; }
  Index place(Id x) const override { return places_[x]; }
  void follow(std::span<const Merge> merges) override;
  void regroup(std::span<const Id> groups) override;

 private:
  struct Cell {
    Index begin = 0;
    Index end = 0;
    std::vector<double> middle;
    double scale = 1;  // a power of two that brings the cell into the range of float32
    double radius = 0;
    double greatest_term = -infinity;
    Id group = no_id;
  };
  class Scan;

  void build(std::vector<Id> live);
  void pack(Cell& cell, std::span<const Id> members);
  bool write_point(Cell& cell, Index place, Id x);
  double square_from(const double* middle, Id x) const;

  const Centroids& centroids_;
  Team& team_;
  const SearchKernels& kernels_;
  Index features_;
  double error_share_;       // g above
  double fine_error_share_;  // the same for float64
  Index live_ = 0;
  Index built_with_ = 0;
  std::vector<Cell> cells_;
  Buffer<Id> places_;  // by id, as is the next
  Buffer<Id> homes_;
  std::vector<Id> ids_;  // by place, as are the rest
  std::vector<Id> groups_;
  std::vector<float> norms_;
  std::vector<float> terms_;
  Buffer<float> points_;
};

}  // namespace fasthclust
