// The one interface through which algorithms read dissimilarities, stored or computed.
#pragma once

#include <cmath>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>

#include "simd/point_rows.hpp"
#include "support/types.hpp"

namespace fasthclust {

class StoredMatrix;

// Some observations, laid out so that distances to them are quick to get. Safe to use from several threads.
class Columns {
 public:
  // `begin` in `distances` is a multiple of this.
  static constexpr Index alignment = 32;

  virtual ~Columns() = default;

  // Writes d(rows[r], column c) to out[r * stride + c - begin] for c in [begin, end), and writes nothing else.
  // The distance from an observation to itself is unspecified. Many rows at once are cheaper than one at a time.
  virtual void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const = 0;
};

// Points whose squared Euclidean distances s give the dissimilarities.
struct Embedding {
  enum class Form : std::uint8_t {
    root,    // sqrt(s), bit for bit when the features are added in order
    square,  // s, likewise
    half,    // s / 2, up to rounding of the size of 1e-16: unit rows under cosine and correlation
  };
  PointRows rows;
  Index features;
  Form form;

  // Writes the `features` coordinates of a row, which are finite. Safe to use from several threads.
  void write_point(Index row, double* out) const { write_coordinates(rows, row, 0, features, out); }

  double from_square(double s) const { return form == Form::root ? std::sqrt(s) : form == Form::half ? s / 2 : s; }
};

class Dissimilarities {
 public:
  virtual ~Dissimilarities() = default;

  virtual Index size() const = 0;

  // For i != j. Symmetric, and the same bits as `Columns` gives. An undefined pair is NaN or infinite.
  virtual double pair(Id i, Id j) const = 0;

  // The result refers to this object.
  virtual std::unique_ptr<Columns> columns(std::span<const Id> ids) const = 0;
  virtual Index bytes_per_column() const { return sizeof(Id); }

  // Rough nanoseconds per pair in a large block on one core. It depends on the input alone, not on the machine.
  virtual double cost() const = 0;

  // Data near the limits of float64 is rescaled: the true dissimilarities are those above times 2^exponent().
  virtual int exponent() const { return 0; }

  virtual std::optional<Embedding> embedding() const { return std::nullopt; }
  virtual const StoredMatrix* stored() const { return nullptr; }
};

// A dissimilarity that the algorithm cannot use: NaN, infinite or negative. Python adds the labels.
struct BadPair : std::exception {
  BadPair(Id first, Id second, double value) : first(first), second(second), value(value) {}
  Id first;
  Id second;
  double value;
};

}  // namespace fasthclust
