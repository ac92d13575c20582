// Centres as 8-bit directions from a middle, and the lower bound on dissimilarities that those give.
// docs/search.md has the proofs.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "simd/byte_kernels.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// All that is known of a cluster besides its bytes.
struct alignas(64) Code {
  double length;   // from the middle to the centre
  double square;   // a little less than that of the length
  double inverse;  // of the length of the bytes
  double angle;    // at least that between the bytes and the centre
  double blur;     // what rounding may have moved the centre by, as a share of the length
  double term;     // as in Centroids
  double sum;      // of the bytes
  Id id;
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

  // `product` is that of their bytes. Symmetric to the last bit.
  double lower_bound(const Code& x, const Code& y, double product) const {
    const double cosine = product * (x.inverse * y.inverse);
    const double angle = x.angle + y.angle;
    const double sine = std::sqrt(1 + 0x1p-48 - cosine * cosine);
    const double most = std::min(1.0, cosine + angle * (sine + angle / 2)) + (x.blur + y.blur);
    return dissimilarity(std::max(0.0, (x.square + y.square) - 2 * (x.length * y.length) * most), x.term + y.term);
  }
};

// Turns points into codes. Each thread needs its own.
class Encoder {
 public:
  explicit Encoder(Index features);

  // The true point is at most `rounding` from `point`. The code's term, id and group are left for the caller.
  Code encode(const double* point, const double* middle, double rounding);

  // Those of the last point.
  const Word* words() const { return words_.data(); }

 private:
  const ByteKernels& kernels_;
  Index features_;
  std::vector<Word> words_;
};

// Codes in the layout of the kernels, without gaps.
class CodeTable {
 public:
  CodeTable() = default;
  CodeTable(const CodeSpace& space, Index capacity);

  const CodeSpace& space() const { return space_; }
  Index count() const { return count_; }
  Index capacity() const { return codes_.size(); }
  const Code& operator[](Index place) const { return codes_[place]; }
  Strips strips(Index begin, Index end, const StripGates* gates) const {
    return {words_.data(), heads_.data(), gates, begin, end};
  }

  // Empties the table, for codes with as many features.
  void reset(const CodeSpace& space);

  // New places must be `set` before a scan.
  void resize(Index count);

  // Threads may set different places at once. `admit` must then see each of the codes.
  void set(Index place, const Code& code, const Word* words, Index stride = 1);
  void admit(const Code& code);

  void push_back(const Code& code, const Word* words, Index stride = 1);
  void set_group(Index place, Id group);

  // The last code takes the place.
  void remove(Index place);

  // They lie `strip_width` apart.
  const Word* words_at(Index place) const { return words_.data() + offset_of(place); }

  // Sets a gate for x that is open to every code of this table whose lower bound is at most `limit`.
  void set_gate(const Code& x, double limit, StripGates& gates, Index lane) const;

 private:
  Index offset_of(Index place) const { return (place - place % strip_width) * space_.words() + place % strip_width; }
  void clear(Index place);

  CodeSpace space_;
  Index count_ = 0;
  Buffer<Code> codes_;
  Buffer<StripHead> heads_;
  Buffer<Word> words_;
  double widest_angle_ = 0;
  double widest_blur_ = 0;
};

}  // namespace fasthclust
