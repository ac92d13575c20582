// Centres as 8-bit directions from a middle, and the lower bound on dissimilarities that those give.
// docs/search.md has the proofs.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "simd/byte_kernels.hpp"
#include "support/buffer.hpp"
#include "support/team.hpp"

namespace fasthclust {

// All that is known of a cluster besides its bytes.
struct Code {
  double length;          // from the middle to the centre
  double square;          // a little less than that of the length
  double inverse;         // of the length of the bytes
  double angle;           // at least that between the bytes and the centre
  double blur;            // what rounding may have moved the centre by, as a share of the length
  double term;            // as in Centroids
  std::int32_t sum;       // of the bytes
  std::uint32_t edition;  // changes when the cluster is coded again
  Id id;                  // no_id in an empty place
  Id group;
};

// The same for all codes that are compared.
struct CodeSpace {
  Index features = 0;
  bool ward = false;  // if the terms divide the squared distance, and are not taken from it
  double unit = 1;    // a power of two that brings a typical length near 1

  Index words() const { return ceil_div(features, 4); }

  // At most what `Centroids::distance` makes of a squared distance and the sum of two terms.
  double dissimilarity(double square, double terms) const {
    return (1 - 0x1p-40) * (ward ? 2 * square / terms : square - terms);
  }

  struct Bound {
    double least;
    bool coarse;  // if the rounding may have taken a fifth of the squared distance
  };

  // `product` is that of their bytes. Symmetric to the last bit.
  Bound lower_bound(const Code& x, const Code& y, double product) const {
    const double cosine = product * (x.inverse * y.inverse);
    const double angle = x.angle + y.angle;
    const double spare = angle * (std::sqrt(1 + 0x1p-48 - cosine * cosine) + angle / 2);
    const double blur = x.blur + y.blur;
    const double lengths = 2 * (x.length * y.length);
    const double square = (x.square + y.square) - lengths * (std::min(1.0, cosine + spare) + blur);
    return {dissimilarity(std::max(0.0, square), x.term + y.term), square < 4 * lengths * (spare + blur)};
  }
};

// Turns points into codes. Each thread needs its own.
class Encoder {
 public:
  explicit Encoder(Index most_features);

  // The true point is at most `rounding` from `point`. Fills in what depends on the point alone.
  Code encode(const double* point, std::span<const double> middle, double rounding);

  // Those of the last point.
  const Word* words() const { return words_.data(); }

 private:
  const ByteKernels& kernels_;
  std::vector<Word> words_;
};

// Codes in the layout of the kernels.
class CodeTable {
 public:
  CodeTable() = default;
  CodeTable(const CodeSpace& space, Index count) { reset(space, count); }

  const CodeSpace& space() const { return space_; }
  Index count() const { return count_; }
  const Code& operator[](Index place) const { return codes_[place]; }
  Layer layer(const StripGates* gates) const { return {words_.data(), space_.words(), heads_.data(), gates}; }

  // They lie `strip_width` apart.
  const Word* words_at(Index place) const { return words_.data() + offset_of(place); }

  // Each place must then be set or cleared. Keeps the memory if it is enough.
  void reset(const CodeSpace& space, Index count);

  // Threads may set different places at once. A table whose codes are to pass gates must then `admit` each.
  void set(Index place, const Code& code, const Word* words);
  void admit(Index place);

  void set_group(Index place, Id group);
  void clear(Index place);

  // Moves the codes up into the empty places, in their order.
  void compact(Team& team);

  // Makes a gate for x that is open to every code of this table whose lower bound is at most `limit`.
  void open_gate(const Code& x, double limit, StripGates& gates, Index lane) const;

  // The same for a gate that x has, and a lower limit.
  void narrow_gate(const Code& x, double limit, StripGates& gates, Index lane) const;

 private:
  Index offset_of(Index place) const { return (place - place % strip_width) * space_.words() + place % strip_width; }
  void set_head(Index place, const Code& code);
  void end_at(Index count);

  CodeSpace space_;
  Index count_ = 0;
  Buffer<Code> codes_;
  Buffer<StripHead> heads_;
  Buffer<Word> words_;
  double widest_angle_ = 0;
  double widest_blur_ = 0;
};

}  // namespace fasthclust
