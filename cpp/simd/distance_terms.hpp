// The formulas of the metrics. Included by kernel files only.
//
// A term adds one feature of two rows to its running sums, and finishes them into a distance. Operations keep
// SciPy's and R's order, since rounding decides ties, and are symmetric in the two rows bit for bit.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "simd/distance_kernels.hpp"
#include "simd/vector.hpp"

namespace fasthclust {
namespace {

using Words = xsimd::batch<std::uint64_t>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// The weight of a feature in a table that has neither weights nor gaps.
struct Unit {
  bool spares_adders = false;
};
inline Doubles operator*(Unit, Doubles x) { return x; }
inline Doubles operator/(Doubles x, Unit) { return x; }
inline Doubles as_vector(Unit) { return 1.0; }
inline Doubles as_vector(Doubles x) { return x; }

// a - b. Where adders and multipliers are separate units, a * 1 - b gives the same bits from one that is idle.
inline Doubles difference(const PointSet& points, Doubles a, Doubles b, Unit unit) {
  return double_lanes >= 4 && unit.spares_adders ? xsimd::fms(a, Doubles(points.one), b) : a - b;
}
inline Doubles difference(const PointSet&, Doubles a, Doubles b, Doubles) { return a - b; }

inline Doubles zero_unless(Doubles::batch_bool_type keep, Doubles x) { return xsimd::select(keep, x, Doubles(0.0)); }
inline Doubles nan_unless(Doubles::batch_bool_type keep, Doubles x) {
  return xsimd::select(keep, x, Doubles(not_a_number));
}

// What a term knows about a pair besides its sums.
template <class Share>
struct Pair {
  const PointSet& points;
  Doubles weight;  // of the features that both rows have
  Share share;     // that weight over the total
  const double* row_tail;
  Doubles column_tail;  // the entries after the features, for a term that has a tail
};

struct Term {
  static constexpr int sums = 1;
  static constexpr bool has_tail = false;
  static constexpr bool is_slow = false;  // gains nothing from a register tile
};

struct Euclidean : Term {
  static void add(const PointSet& points, Doubles* sum, Doubles a, Doubles b, auto w) {
    const Doubles d = difference(points, a, b, w);
    sum[0] += w * (d * d);
  }
  static Doubles finish(const Doubles* sum, const auto& pair) { return xsimd::sqrt(sum[0] / pair.share); }
};

struct ScaledSum : Term {
  static Doubles finish(const Doubles* sum, const auto& pair) { return sum[0] / pair.share; }
};

struct SquaredEuclidean : ScaledSum {
  static void add(const PointSet& points, Doubles* sum, Doubles a, Doubles b, auto w) {
    const Doubles d = difference(points, a, b, w);
    sum[0] += (w * d) * d;
  }
};

struct Cityblock : ScaledSum {
  static void add(const PointSet& points, Doubles* sum, Doubles a, Doubles b, auto w) {
    sum[0] += w * xsimd::abs(difference(points, a, b, w));
  }
};

// Its weights are 0 or 1.
struct Chebyshev : Term {
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, auto w) {
    sum[0] = xsimd::max(sum[0], w * xsimd::abs(a - b));
  }
  static Doubles finish(const Doubles* sum, const auto&) { return sum[0]; }
};

inline Doubles vector_pow(Doubles base, double power, KnownPowers*) {
  if (power == 0.5) return xsimd::sqrt(base);
  if (power <= 64 && power == static_cast<int>(power)) return xsimd::pow(base, static_cast<int>(power));
  return zero_unless(base != 0.0, xsimd::exp(power * xsimd::log(base)));
}

inline Doubles libm_pow(Doubles base, double power, KnownPowers* known) {
  alignas(64) double lanes[double_lanes];
  base.store_aligned(lanes);
  FASTHCLUST_UNROLL for (double& lane : lanes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &lane, sizeof bits);
    KnownPowers::Entry& entry = known->entries[(bits ^ bits >> 32) * 0x9e3779b97f4a7c15 >> (64 - KnownPowers::bits)];
    if (entry.base == lane) [[likely]] {
      lane = entry.power;
      continue;
    }
    const double result = lane == 0 ? 0 : ::pow(lane, power);
    if (known->is_learning && entry.base == 0) entry = {lane, result};
    lane = result;
  }
  return Doubles::load_aligned(lanes);
}

using Power = Doubles(Doubles, double, KnownPowers*);

template <Power Raise, Power Root>
struct Minkowski : Term {
  static constexpr bool is_slow = true;
  static void add(const PointSet& points, Doubles* sum, Doubles a, Doubles b, auto w) {
    sum[0] += w * Raise(xsimd::abs(a - b), points.power, points.known_terms);
  }
  static Doubles finish(const Doubles* sum, const auto& pair) {
    const Doubles root = Root(sum[0] / pair.share, 1 / pair.points.power, pair.points.known_roots);
    return nan_unless((sum[0] > 0x1p-900) & (sum[0] < 0x1p900), root);
  }
};

struct Canberra : ScaledSum {
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, auto w) {
    const Doubles size = xsimd::abs(a) + xsimd::abs(b);
    sum[0] += zero_unless(size != 0.0, w * xsimd::abs(a - b) / size);
  }
};

struct CanberraR : Term {
  static constexpr int sums = 2;
  static void add(const PointSet& points, Doubles* sum, Doubles a, Doubles b, auto w) {
    Canberra::add(points, sum, a, b, w);
    sum[1] += zero_unless((a != 0.0) | (b != 0.0), as_vector(w));
  }
  static Doubles finish(const Doubles* sum, const auto& pair) { return sum[0] / (sum[1] / pair.points.total_weight); }
};

struct BrayCurtis : Term {
  static constexpr int sums = 2;
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, auto w) {
    sum[0] += w * xsimd::abs(a - b);
    sum[1] += w * xsimd::abs(a + b);
  }
  static Doubles finish(const Doubles* sum, const auto&) { return sum[0] / sum[1]; }
};

struct Hamming : Term {
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, auto w) {
    sum[0] += zero_unless(a != b, as_vector(w));
  }
  static Doubles finish(const Doubles* sum, const auto& pair) { return sum[0] / pair.weight; }
};

struct Gower : Term {
  static constexpr int sums = 2;
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, auto w) {
    sum[0] += w * xsimd::min(xsimd::abs(a - b), Doubles(1.0));
    sum[1] += zero_unless(xsimd::max(a, b) >= 0.0, as_vector(w));
  }
  static Doubles finish(const Doubles* sum, const auto&) { return sum[0] / sum[1]; }
};

// For angles within a few turns, by Taylor's series. In xsimd's sine, the bits of one lane depend on the others.
inline Doubles squared_sine(Doubles angle) {
  constexpr double pi = 0x1.921fb54442d18p+1;
  constexpr double rest_of_pi = 0x1.1a62633145c07p-53;
  const Doubles half_turns = xsimd::nearbyint(angle * (1 / pi));
  const Doubles x = (angle - half_turns * pi) - half_turns * rest_of_pi;
  Doubles series = 1.0;
  FASTHCLUST_UNROLL for (int n = 21; n > 1; n -= 2) series = 1.0 - series * (x * x * (1.0 / (n * (n - 1))));
  return (x * series) * (x * series);
}

// The two sums hold the haversines of the last two differences: in latitude, and in longitude.
struct Haversine : Term {
  static constexpr int sums = 2;
  static constexpr bool has_tail = true;
  static constexpr bool is_slow = true;
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, Unit) {
    sum[0] = sum[1];
    sum[1] = squared_sine(0.5 * xsimd::abs(a - b));
  }
  static Doubles finish(const Doubles* sum, const auto& pair) {
    const Doubles haversine = sum[0] + *pair.row_tail * pair.column_tail * sum[1];
    return 2.0 * xsimd::asin(xsimd::sqrt(xsimd::clip(haversine, Doubles(0.0), Doubles(1.0))));
  }
};

constexpr double log_of_two = 0x1.62e42fefa39efp-1;

// Bounds on what the C library gives as the logarithm of x, or NaN.
struct LogBounds {
  Doubles low;
  Doubles high;
};

#if defined(__linux__) && (defined(__FMA__) || defined(__aarch64__))
// With x = 2^k m and u = 2 (m - 1) / (m + 1), the logarithm is k log 2 + u + u^3 / 12 + u^5 / 80 + ... It is summed as
// `head` + `rest`, which holds what the leading terms lose. glibc and musl err by at most 0.52 units in the last place,
// so they give the rounded value of a number within 0.02 units of the true one. The bounds differ one time in twenty.
inline LogBounds libm_log_bounds(Doubles x) {
  const Words root_of_half(0x3fe6a09e667f3bcd);
  const Words shifted = xsimd::bitwise_cast<std::uint64_t>(x) + (Words(0x3ff0000000000000) - root_of_half);
  const Doubles k = (xsimd::bitwise_cast<double>(shifted >> 52) | Doubles(0x1p52)) - (0x1p52 + 1023);
  const Doubles m = xsimd::bitwise_cast<double>((shifted & Words(0x000fffffffffffff)) + root_of_half);

  const Doubles above = m - 1.0;
  const Doubles mean = 0.5 * (m + 1.0);
  const Doubles lost_of_mean = 0.5 * m - (mean - 0.5);
  const Doubles inverse = 1.0 / mean;
  const Doubles u = above * inverse;
  const Doubles lost_of_u = xsimd::fnma(u, lost_of_mean, xsimd::fnma(u, mean, above)) * inverse;

  const Doubles square = u * u;
  Doubles series = 0.0;
  FASTHCLUST_UNROLL for (int n = 11; n > 0; --n) {
    series = xsimd::fma(series, square, Doubles(1.0 / ((2 * n + 1) * (1 << 2 * n))));
  }
  const Doubles tail = u * square * series;

  const Doubles whole = k * 0x1.62e42fefa38p-1;  // exact, as this much of log 2 ends in 11 zeros
  const Doubles head = whole + u;
  const Doubles lost = xsimd::fma(k, Doubles(0x1.ef35793c7673p-45), (whole - head) + u);
  const Doubles rest = xsimd::fma(lost_of_u, xsimd::fma(square, Doubles(0.25), Doubles(1.0)), lost) + tail;
  const Doubles unit = ((head + rest) & Doubles(infinity)) * 0x1p-52;
  const Doubles doubt = xsimd::fma(xsimd::abs(tail), Doubles(0x1p-50), unit * 0.021);
  return {nan_unless(x >= 0x1p-1022, head + (rest - doubt)), head + (rest + doubt)};
}
#else
// Where one of two counts is 0, the argument is 1 or 2.
inline LogBounds libm_log_bounds(Doubles x) {
  const Doubles known = nan_unless((x == 1.0) | (x == 2.0), (x - 1.0) * log_of_two);
  return {known, known};
}
#endif

// Adds a log x + b log y.
inline Doubles add_vector_logs(Doubles sum, Doubles a, Doubles x, Doubles b, Doubles y) {
  return sum + a * xsimd::log(x) + b * xsimd::log(y);
}

// The library takes one number at a time, so it is asked only where the bounds leave the sum in doubt.
inline Doubles add_libm_logs(Doubles sum, Doubles a, Doubles x, Doubles b, Doubles y) {
  const LogBounds first = libm_log_bounds(x);
  const LogBounds second = libm_log_bounds(y);
  const Doubles low = sum + a * first.low + b * second.low;
  const auto in_doubt = low != sum + a * first.high + b * second.high;
  if (xsimd::none(in_doubt)) return low;
  const auto ask_x = in_doubt & (first.low != first.high);
  const auto ask_y = in_doubt & (second.low != second.high);
  alignas(64) double lanes[2 * double_lanes];
  xsimd::select(ask_x, x, first.low).store_aligned(lanes);
  xsimd::select(ask_y, y, second.low).store_aligned(lanes + double_lanes);
  for (std::uint64_t rest = ask_x.mask() | ask_y.mask() << double_lanes; rest != 0; rest &= rest - 1) {
    double& lane = lanes[lowest_bit(rest)];
    lane = ::log(lane);
  }
  return sum + a * load(lanes) + b * load(lanes + double_lanes);
}

// A row that is no distribution holds NaN, and is infinitely far from the others, as in SciPy.
template <auto AddLogs>
struct JensenShannon : Term {
  static constexpr bool is_slow = true;
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, Unit) {
    const auto over_mean = [&](Doubles p) { return xsimd::select(p != 0.0, (p + p) / (a + b), Doubles(1.0)); };
    sum[0] = xsimd::all(a == 0.0) ? sum[0] + b * log_of_two : AddLogs(sum[0], a, over_mean(a), b, over_mean(b));
  }
  static Doubles finish(const Doubles* sum, const auto&) {
    return xsimd::select(is_number(sum[0]), xsimd::sqrt(zero_unless(sum[0] > 0.0, sum[0] * 0.5)), Doubles(infinity));
  }
};

// 1 - r within [0, 2], where r counts as 1 from `perfect` up. NaN stays NaN.
inline Doubles one_minus(Doubles r, double perfect = 1) {
  return xsimd::select(r >= perfect, Doubles(0.0), xsimd::select(r < -1.0, Doubles(2.0), 1.0 - r));
}

struct UnitDot : Term {
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, Unit) { sum[0] = xsimd::fma(a, b, sum[0]); }
  static Doubles finish(const Doubles* sum, const auto& pair) { return one_minus(sum[0], pair.points.least_self_dot); }
};

// The sums of products of whole ranks are exact up to 300,000 features, so every processor gets the same bits.
inline Doubles from_rank_sums(Doubles ab, Doubles aa, Doubles bb) { return one_minus(ab / xsimd::sqrt(aa * bb)); }

struct RankDot : UnitDot {
  static constexpr bool has_tail = true;
  static Doubles finish(const Doubles* sum, const auto& pair) {
    return from_rank_sums(sum[0], *pair.row_tail, pair.column_tail);
  }
};

struct PartialCosine : Term {
  static constexpr int sums = 3;
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, Doubles w) {
    sum[0] = xsimd::fma(w, a * b, sum[0]);
    sum[1] = xsimd::fma(w, a * a, sum[1]);
    sum[2] = xsimd::fma(w, b * b, sum[2]);
  }
  static Doubles finish(const Doubles* sum, const auto&) {
    const Doubles squares = sum[1] * sum[2];
    return nan_unless(squares > 0x1p-500, one_minus(sum[0] / xsimd::sqrt(squares)));
  }
};

struct PartialPearson : Term {
  static constexpr int sums = 5;
  static void add(const PointSet& points, Doubles* sum, Doubles a, Doubles b, Doubles w) {
    PartialCosine::add(points, sum, a, b, w);
    sum[3] = xsimd::fma(w, a, sum[3]);
    sum[4] = xsimd::fma(w, b, sum[4]);
  }
  static Doubles finish(const Doubles* sum, const auto& pair) {
    const Doubles per_weight = 1.0 / pair.weight;
    const Doubles centred[] = {sum[0] - sum[3] * sum[4] * per_weight, sum[1] - sum[3] * sum[3] * per_weight,
                               sum[2] - sum[4] * sum[4] * per_weight};
    // Centring in one pass is safe while it cancels no more than four bits.
    return nan_unless((centred[1] * 16.0 > sum[1]) & (centred[2] * 16.0 > sum[2]),
                      PartialCosine::finish(centred, pair));
  }
};

struct Flags : Term {
  static constexpr int sums = 3;
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, Doubles w) {
    sum[0] += w * (a * b);
    sum[1] += w * xsimd::abs(a - b);
    sum[2] += w * xsimd::max(a, b);
  }
  static Doubles finish(const Doubles* sum, const auto& pair) {
    return from_flag_counts(pair.points.flag_formula, sum[0], sum[1], sum[2], pair.weight);
  }
};

struct YuleFlags : Term {
  static constexpr int sums = 4;
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, Doubles w) {
    const Doubles in_a = w * a;
    const Doubles outside_a = w - in_a;
    sum[0] += in_a * b;
    sum[1] += in_a - in_a * b;
    sum[2] += outside_a * b;
    sum[3] += outside_a - outside_a * b;
  }
  static Doubles finish(const Doubles* sum, const auto&) { return yule(sum[0], sum[1], sum[2], sum[3]); }
};

inline Words count_bits(Words x) {
#if defined(__AVX2__)
  // Each nibble looks up its own count.
  alignas(64) static constexpr std::uint64_t counts[] = {0x0302020102010100, 0x0403030203020201, 0x0302020102010100,
                                                         0x0403030203020201, 0x0302020102010100, 0x0403030203020201,
                                                         0x0302020102010100, 0x0403030203020201};
  const Words table = Words::load_aligned(counts);
  const Words nibbles(0x0f0f0f0f0f0f0f0f);
#if defined(__AVX512BW__)
  const auto look_up = [&](Words index) { return Words(_mm512_shuffle_epi8(table, index & nibbles)); };
  return _mm512_sad_epu8(look_up(x) + look_up(_mm512_srli_epi16(x, 4)), Words(0));
#else
  const auto look_up = [&](Words index) { return Words(_mm256_shuffle_epi8(table, index & nibbles)); };
  return _mm256_sad_epu8(look_up(x) + look_up(x >> 4), Words(0));
#endif
#else
  x -= (x >> 1) & Words(0x5555555555555555);
  x = (x & Words(0x3333333333333333)) + ((x >> 2) & Words(0x3333333333333333));
  x = (x + (x >> 4)) & Words(0x0f0f0f0f0f0f0f0f);
  for (const int shift : {8, 16, 32}) x += x >> shift;
  return x & Words(0x7f);
#endif
}

// The entries and the sum are integers, carried in the bits of doubles.
struct PackedFlags : Term {
  static constexpr bool has_tail = true;
  static void add(const PointSet&, Doubles* sum, Doubles a, Doubles b, Unit) {
    const Words count = count_bits(xsimd::bitwise_cast<std::uint64_t>(a & b));
    sum[0] = xsimd::bitwise_cast<double>(xsimd::bitwise_cast<std::uint64_t>(sum[0]) + count);
  }
  static Doubles finish(const Doubles* sum, const auto& pair) {
    // The last place of 2^52 is 1, so an integer can be written straight into its significand.
    const Doubles both = (sum[0] | Doubles(0x1p52)) - 0x1p52;
    return from_whole_counts<Doubles>(pair.points.flag_formula, both, *pair.row_tail, pair.column_tail, pair.weight);
  }
};

}  // namespace
}  // namespace fasthclust
