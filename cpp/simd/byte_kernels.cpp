#include "simd/byte_kernels.hpp"

#include "simd/vector.hpp"

namespace fasthclust {
namespace {

using Ints = xsimd::batch<std::int32_t>;

// Each `Dot` adds, in every 32-bit lane, the product of a column's word with a row's word. All are exact.
#if defined(__AVX512VNNI__)

// The instruction wants one side unsigned. So the columns gain 128, and the sum starts that much lower.
struct Dot {
  using Sum = __m512i;
  static constexpr Index lanes = 16, rows = 8, vectors = 2;
  static Sum start(std::int32_t row_sum) { return _mm512_set1_epi32(static_cast<int>(row_sum * -128LL)); }
  static Sum column(const Word* words) { return _mm512_xor_si512(_mm512_load_si512(words), _mm512_set1_epi8(-128)); }
  static Sum row(Word word) { return _mm512_set1_epi32(word); }
  static Sum add(Sum sum, Sum column, Sum row) {
#ifdef __GNUC__  // With the intrinsic, GCC copies each sum to another register and back.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(column), "v"(row));
    return sum;
#else
    return _mm512_dpbusd_epi32(sum, column, row);
#endif
  }
  static Sum plus(Sum a, Sum b) { return _mm512_add_epi32(a, b); }
  static void store(Sum sum, std::int32_t* out) { _mm512_storeu_si512(out, sum); }
};

#elif defined(__AVX2__)

// The row's signs move to the column. Two products of at most 127 * 127 then fit the 16 bits that they are summed in.
struct Dot {
  using Sum = __m256i;
  static constexpr Index lanes = 8, rows = 2, vectors = 4;
  static Sum start(std::int32_t) { return _mm256_setzero_si256(); }
  static Sum column(const Word* words) { return _mm256_load_si256(reinterpret_cast<const Sum*>(words)); }
  static Sum row(Word word) { return _mm256_set1_epi32(word); }
  static Sum add(Sum sum, Sum column, Sum row) {
    const Sum pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(row), _mm256_sign_epi8(column, row));
    return _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
  static Sum plus(Sum a, Sum b) { return _mm256_add_epi32(a, b); }
  static void store(Sum sum, std::int32_t* out) { _mm256_storeu_si256(reinterpret_cast<Sum*>(out), sum); }
};

#elif defined(__ARM_FEATURE_DOTPROD)

struct Dot {
  using Sum = int32x4_t;
  static constexpr Index lanes = 4, rows = 4, vectors = 4;
  static Sum start(std::int32_t) { return vdupq_n_s32(0); }
  static int8x16_t column(const Word* words) { return vreinterpretq_s8_s32(vld1q_s32(words)); }
  static int8x16_t row(Word word) { return vreinterpretq_s8_s32(vdupq_n_s32(word)); }
  static Sum add(Sum sum, int8x16_t column, int8x16_t row) { return vdotq_s32(sum, column, row); }
  static Sum plus(Sum a, Sum b) { return vaddq_s32(a, b); }
  static void store(Sum sum, std::int32_t* out) { vst1q_s32(out, sum); }
};

#else

// The even and the odd bytes are widened to 16 bits, which also hold the sum of two products.
struct Dot {
  using Sum = Ints;
  using Shorts = xsimd::batch<std::int16_t>;
  struct Halves {
    Shorts even, odd;
  };
  static constexpr Index lanes = Ints::size, rows = 4, vectors = 2;
  static Halves split(Ints words) {
    const auto shorts = xsimd::bitwise_cast<std::int16_t>(words);
    return {(shorts << 8) >> 8, shorts >> 8};
  }
  static Sum start(std::int32_t) { return {0}; }
  static Halves column(const Word* words) { return split(Ints::load_aligned(words)); }
  static Halves row(Word word) { return split(Ints(word)); }
  static Sum add(Sum sum, Halves column, Halves row) {
#if XSIMD_WITH_SSE2
    return sum + Ints(_mm_madd_epi16(column.even, row.even)) + Ints(_mm_madd_epi16(column.odd, row.odd));
#else
    const auto pairs = xsimd::bitwise_cast<std::int32_t>(column.even * row.even + column.odd * row.odd);
    return sum + ((pairs << 16) >> 16) + (pairs >> 16);
#endif
  }
  static Sum plus(Sum a, Sum b) { return a + b; }
  static void store(Sum sum, std::int32_t* out) { sum.store_unaligned(out); }
};

#endif

// A strip of rows and a panel of columns. Sets of its rows, or of its columns, are bits.
struct Tile {
  const Layer& rows;
  const Layer& columns;
  Index row;
  Index column;
};

// Writes the products of the first `Rows` rows of a set, each to its own row of `out`, and returns the other rows.
template <Index Rows>
std::uint32_t multiply_rows(const Tile& tile, std::uint32_t set, std::int32_t* out) {
  const Index words = tile.rows.length;
  const Word* strip = tile.rows.words + tile.row * words;
  const Word* rows[Rows];
  FASTHCLUST_UNROLL
  for (Index r = 0; r < Rows; ++r, set &= set - 1) rows[r] = strip + lowest_bit(set);
  for (Index first = 0; first < panel_width; first += Dot::vectors * Dot::lanes) {
    // Few rows would wait for their own additions, so they take the words in turn into several sums.
    constexpr Index turns = Rows * Dot::vectors > 4 ? 1 : 8 / (Rows * Dot::vectors);
    Dot::Sum sums[turns][Rows][Dot::vectors];
    FASTHCLUST_UNROLL
    for (Index r = 0; r < Rows; ++r) {
      const Dot::Sum start = Dot::start(tile.rows.heads[tile.row / strip_width].sum[rows[r] - strip]);
      FASTHCLUST_UNROLL
      for (Index i = 0; i < turns * Dot::vectors; ++i)
        sums[i % turns][r][i / turns] = i % turns == 0 ? start : Dot::start(0);
    }
    const Word* panel = tile.columns.words + (tile.column + first - first % strip_width) * words + first % strip_width;
    const auto add_word = [&](Index k, Dot::Sum(&to)[Rows][Dot::vectors]) {
      decltype(Dot::column(panel)) columns[Dot::vectors];
      FASTHCLUST_UNROLL
      for (Index v = 0; v < Dot::vectors; ++v) {
        const Index lane = v * Dot::lanes;
        columns[v] = Dot::column(panel + (lane - lane % strip_width) * words + lane % strip_width + k);
      }
      FASTHCLUST_UNROLL
      for (Index r = 0; r < Rows; ++r) {
        const auto row = Dot::row(rows[r][k]);
        FASTHCLUST_UNROLL
        for (Index v = 0; v < Dot::vectors; ++v) to[r][v] = Dot::add(to[r][v], columns[v], row);
      }
    };
    Index k = 0;
    for (; k + turns * strip_width <= words * strip_width; k += turns * strip_width) {
      FASTHCLUST_UNROLL
      for (Index turn = 0; turn < turns; ++turn) add_word(k + turn * strip_width, sums[turn]);
    }
    for (; turns > 1 && k < words * strip_width; k += strip_width) add_word(k, sums[0]);
    FASTHCLUST_UNROLL
    for (Index r = 0; r < Rows; ++r) {
      std::int32_t* products = out + (rows[r] - strip) * panel_width + first;
      FASTHCLUST_UNROLL
      for (Index v = 0; v < Dot::vectors; ++v) {
        FASTHCLUST_UNROLL
        for (Index turn = 1; turn < turns; ++turn) sums[0][r][v] = Dot::plus(sums[0][r][v], sums[turn][r][v]);
        Dot::store(sums[0][r][v], products + v * Dot::lanes);
      }
    }
  }
  return set;
}

template <Index Rows = Dot::rows>
void multiply_tile(const Tile& tile, std::uint32_t set, Index count, std::int32_t* out) {
  for (; count >= Rows; count -= Rows) set = multiply_rows<Rows>(tile, set, out);
  if constexpr (Rows > 1) {
    if (count > 0) multiply_tile<Rows - 1>(tile, set, count, out);
  }
}

// `x` and `y` turn an array of the gates and of the heads into a vector.
template <class X, class Y>
Floats::batch_bool_type is_shut(const StripGates& gates, X x, const StripHead& head, Y y, Floats product) {
  Floats value = xsimd::fnma(x(gates.per_length), y(head.length), y(head.square));
  value = xsimd::fnma(x(gates.per_term), y(head.term), value);
  return xsimd::fnma(x(gates.per_product), product * y(head.scale), value) > x(gates.limit);
}

std::uint32_t members_of(Id group, const StripHead* heads) {
  std::uint32_t members = 0;
  FASTHCLUST_UNROLL
  for (Index c = 0; c < panel_width; c += float_lanes) {
    const auto same = Ints::load_aligned(heads[c / strip_width].group + c % strip_width) == Ints(group);
    members |= static_cast<std::uint32_t>(xsimd::batch_bool_cast<float>(same).mask()) << c;
  }
  return members;
}

// The rows of a tile that are still in question, and what is known of them.
struct Open {  // NOLINT(*-member-init): filled before it is read
  alignas(64) std::int32_t own_products[strip_width * panel_width];
  const std::int32_t* products = own_products;
  std::uint32_t columns[strip_width];
  std::uint32_t rows;
  Index count;

  // Starts with those of `all` that lie in the strip at `row`.
  void reset(const Strips& all, Index row) {
    const Index first = row < all.begin ? all.begin - row : 0;
    count = (all.end - row < strip_width ? all.end - row : strip_width) - first;
    rows = ((1U << count) - 1) << first;
  }
};

// Keeps the rows that have an open pair.
template <bool BothWays>
void narrow(const Tile& tile, Open& open) {
  if (open.products == open.own_products) multiply_tile(tile, open.rows, open.count, open.own_products);
  const StripHead& head = tile.rows.heads[tile.row / strip_width];
  const StripGates& gates = tile.rows.gates[tile.row / strip_width];
  const StripHead* column_heads = tile.columns.heads + tile.column / strip_width;
  const StripGates* column_gates = BothWays ? tile.columns.gates + tile.column / strip_width : nullptr;
  std::uint32_t left = 0;
  for (std::uint32_t set = open.rows; set != 0; set &= set - 1) {
    const int r = lowest_bit(set);
    std::uint32_t shut = 0;
    FASTHCLUST_UNROLL
    for (Index c = 0; c < panel_width; c += float_lanes) {
      const auto row = [r](const float* values) { return Floats(values[r]); };
      const auto column = [c](const float* values) { return Floats::load_aligned(values + c % strip_width); };
      const Floats product = xsimd::to_float(Ints::load_aligned(open.products + r * panel_width + c));
      auto bits = is_shut(gates, row, column_heads[c / strip_width], column, product);
      if constexpr (BothWays) bits = bits & is_shut(column_gates[c / strip_width], column, head, row, product);
      shut |= static_cast<std::uint32_t>(bits.mask()) << c;
    }
    open.columns[r] = ~shut;
    left |= static_cast<std::uint32_t>(~shut != 0) << r;
  }
  open.rows = open.count = 0;
  for (; left != 0; left &= left - 1) {
    const int r = lowest_bit(left);
    open.columns[r] &= ~members_of(head.group[r], column_heads);
    open.rows |= static_cast<std::uint32_t>(open.columns[r] != 0) << r;
    open.count += Index{open.columns[r] != 0};
  }
}

void sift(const Strips& rows, const Strips& columns, const std::int32_t* products, Index enough,
          ByteKernels::Receiver receive, void* state) {
  const auto narrow_by = columns.full.gates == nullptr ? narrow<false> : narrow<true>;
  Open open;  // NOLINT(*-member-init): filled before it is read
  Hit hits[ByteKernels::most_hits];
  Index found = 0;
  for (Index column = columns.begin; column < columns.end; column += columns.step) {
    for (Index row = rows.begin - rows.begin % strip_width; row < rows.end; row += strip_width) {
      open.reset(rows, row);
      if (products != nullptr) {
        open.products = products;
        products += rows.end * panel_width;
      } else if (columns.sketch.words != nullptr) {
        narrow_by({rows.sketch, columns.sketch, row, column}, open);
      }
      if (open.count > 0) narrow_by({rows.full, columns.full, row, column}, open);
      for (std::uint32_t set = open.rows; set != 0; set &= set - 1) {
        const int r = lowest_bit(set);
        for (std::uint32_t bits = open.columns[r]; bits != 0; bits &= bits - 1) {
          const int c = lowest_bit(bits);
          hits[found++] = {static_cast<Id>(row + r), static_cast<Id>(column + c), open.products[r * panel_width + c]};
        }
      }
      if (found >= enough) {
        receive(state, hits, found);
        found = 0;
      }
    }
  }
  if (found > 0) receive(state, hits, found);
}

void estimate(const Strips& rows, const Strips& columns, const Estimates& estimates) {
  Open open;  // NOLINT(*-member-init): filled before it is read
  std::int32_t* products = estimates.products != nullptr ? estimates.products : open.own_products;
  Index first_class = 0;
  for (Index column = columns.begin; column < columns.end; column += columns.step) {
    for (Index row = rows.begin - rows.begin % strip_width; row < rows.end; row += strip_width) {
      open.reset(rows, row);
      multiply_tile({rows.full, columns.full, row, column}, open.rows, open.count, products);
      const StripHead& x = rows.full.heads[row / strip_width];
      for (std::uint32_t set = open.rows; set != 0; set &= set - 1) {
        const int r = lowest_bit(set);
        FASTHCLUST_UNROLL
        for (Index c = 0; c < panel_width; c += float_lanes) {
          const StripHead& y = columns.full.heads[(column + c) / strip_width];
          const auto theirs = [c](const float* values) { return Floats::load_aligned(values + c % strip_width); };
          const Floats product = xsimd::to_float(Ints::load_aligned(products + r * panel_width + c));
          const Floats square =
              xsimd::fnma(product * theirs(y.scale), Floats(2 * x.scale[r]), theirs(y.square) + x.square[r]);
          const Floats terms = theirs(y.term) + x.term[r];
          const Floats value = estimates.ward ? (square + square) / terms : square - terms;
          const auto apart =
              xsimd::batch_bool_cast<float>(Ints::load_aligned(y.group + c % strip_width) != Ints(x.group[r]));
          float* least = estimates.least + (row + r - rows.begin) * estimates.classes + first_class + c;
          const Floats before = Floats::load_unaligned(least);
          xsimd::select(apart & (value < before), value, before).store_unaligned(least);
        }
      }
    }
    if (estimates.products != nullptr) products += rows.end * panel_width;
    first_class = first_class + panel_width < estimates.classes ? first_class + panel_width : 0;
  }
}

void multiply(const Layer& rows, Index row, const Layer& columns, Index count, std::int32_t* out) {
  alignas(64) std::int32_t products[strip_width * panel_width];
  const Index lane = row % strip_width;
  for (Index column = 0; column < count; column += panel_width) {
    multiply_rows<1>({rows, columns, row - lane, column}, 1U << lane, products);
    for (Index c = 0; c < panel_width; ++c) out[column + c] = products[lane * panel_width + c];
  }
}

double padded_square(const double* a, const double* b, Index count) {
  Doubles sums[4] = {0, 0, 0, 0};
  const auto add = [&](Index k, Doubles& sum) {
    const Doubles gaps = load(a + k) - load(b + k);
    sum = xsimd::fma(gaps, gaps, sum);
  };
  Index k = 0;
  for (; k + 4 * double_lanes <= count; k += 4 * double_lanes) {
    FASTHCLUST_UNROLL
    for (Index v = 0; v < 4; ++v) add(k + v * double_lanes, sums[v]);
  }
  for (; k < count; k += double_lanes) add(k, sums[0]);
  return xsimd::reduce_add((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

// By panel, row and place.
using UpperBounds = float[FarTile::most_panels * strip_width][panel_width];

void write_upper_bounds(const FarTile& tile, UpperBounds& bounds) {
  alignas(64) std::int32_t products[strip_width * panel_width];
  const Index count = tile.run_ends[tile.runs - 1];
  const FarHead& x = *tile.rows.heads;
  for (Index p = 0; p < tile.panels; ++p) {
    multiply_tile({tile.rows.layer, tile.columns.layer, 0, p * panel_width}, (1U << count) - 1, count, products);
    for (Index c = 0; c < panel_width; c += float_lanes) {
      const FarHead& y = tile.columns.heads[(p * panel_width + c) / strip_width];
      const auto column = [c](const float* values) { return Floats::load_aligned(values + c % strip_width); };
      const Floats square = column(y.square), length = column(y.length), spare = column(y.spare);
      const Floats scale = column(y.scale) * -2.0F;
      for (Index r = 0; r < count; ++r) {
        const Floats product = xsimd::to_float(Ints::load_aligned(products + r * panel_width + c));
        Floats bound = xsimd::fma(Floats(x.length[r]), spare, square + x.square[r]);
        bound = xsimd::fma(Floats(x.spare[r]), length, bound);
        xsimd::fma(product * x.scale[r], scale, bound).store_aligned(&bounds[p * strip_width + r][c]);
      }
    }
  }
}

// Computes first, for each set, the pair with the greatest bound, and then those whose bounds still exceed the best.
Index raise_run(const FarTile& tile, Index begin, Index end, UpperBounds& bounds, double* greatest) {
  alignas(64) float best[panel_width];
  alignas(64) float top_lines[panel_width];
  const double scale = tile.unit * tile.unit * (1 - 0x1p-22);
  for (Index c = 0; c < panel_width; ++c) best[c] = static_cast<float>(greatest[c] * scale);
  Index computed = 0;
  const auto try_pair = [&](Index line, Index c) {
    if (bounds[line][c] <= best[c]) return;
    const double square =
        padded_square(tile.rows.points + line % strip_width * tile.stride,
                      tile.columns.points + (line / strip_width * panel_width + c) * tile.stride, tile.stride);
    greatest[c] = square > greatest[c] ? square : greatest[c];
    best[c] = static_cast<float>(greatest[c] * scale);
    bounds[line][c] = -1;
    ++computed;
  };
  const auto for_lines = [&](auto body) {
    for (Index p = 0; p < tile.panels; ++p) {
      for (Index r = begin; r < end; ++r) body(p * strip_width + r);
    }
  };
  for (Index c = 0; c < panel_width; c += float_lanes) {
    Floats top(-1), top_line(static_cast<float>(begin));
    for_lines([&](Index line) {
      const Floats bound = Floats::load_aligned(&bounds[line][c]);
      top_line = xsimd::select(bound > top, Floats(static_cast<float>(line)), top_line);
      top = xsimd::max(top, bound);
    });
    top_line.store_aligned(top_lines + c);
  }
  for (Index c = 0; c < panel_width; ++c) try_pair(static_cast<Index>(top_lines[c]), c);

  // Listing the lines first spares a branch that could not be predicted.
  struct Rivals {
    Index line;
    std::uint32_t places;
  } rivals[FarTile::most_panels * strip_width + 1];
  Index count = 0;
  for_lines([&](Index line) {
    std::uint32_t places = 0;
    FASTHCLUST_UNROLL
    for (Index c = 0; c < panel_width; c += float_lanes) {
      places |=
          static_cast<std::uint32_t>((Floats::load_aligned(&bounds[line][c]) > Floats::load_aligned(best + c)).mask())
          << c;
    }
    rivals[count] = {line, places};
    count += Index{places != 0};
  });
  for (Index i = 0; i < count; ++i) {
    for (std::uint32_t set = rivals[i].places; set != 0; set &= set - 1) try_pair(rivals[i].line, lowest_bit(set));
  }
  return computed;
}

Index raise_to_farthest(const FarTile& tile, double* greatest) {
  alignas(64) UpperBounds bounds;
  write_upper_bounds(tile, bounds);
  Index computed = 0;
  for (Index run = 0; run < tile.runs; ++run) {
    computed += raise_run(tile, run == 0 ? 0 : tile.run_ends[run - 1], tile.run_ends[run], bounds,
                          greatest + run * panel_width);
  }
  return computed;
}

// Calls body(k, gaps) for whole vectors of a - b, the last filled up with zeros.
template <class Body>
void for_gaps(const double* a, const double* b, Index features, Body body) {
  Index k = 0;
  for (; k + double_lanes <= features; k += double_lanes) body(k, load(a + k) - load(b + k));
  if (k == features) return;
  double rest[double_lanes] = {};
  for (Index i = k; i < features; ++i) rest[i - k] = a[i] - b[i];
  body(k, load(rest));
}

Rounded round_to_bytes(const double* point, const double* middle, Index features, double levels, double least,
                       std::int8_t* bytes) {
  Doubles largest(0), square(0), product(0), byte_square(0), byte_sum(0);
  for_gaps(point, middle, features, [&](Index, Doubles gaps) { largest = xsimd::max(largest, xsimd::abs(gaps)); });
  const double top = xsimd::reduce_max(largest);
  const Doubles factor(top < least ? 0 : levels / top);
  // Adding this rounds to a whole number, and leaves it in the lowest bits.
  const Doubles shift(0x1.8p52);
  for_gaps(point, middle, features, [&](Index k, Doubles gaps) {
    const Doubles shifted = gaps * factor + shift;
    const Doubles whole = shifted - shift;
    square += gaps * gaps;
    product += gaps * whole;
    byte_square += whole * whole;
    byte_sum += whole;
#ifdef __AVX512F__
    _mm512_mask_cvtepi64_storeu_epi8(bytes + k, 0xFF, _mm512_castpd_si512(shifted));
#else
    std::int64_t bits[double_lanes];
    xsimd::bitwise_cast<std::int64_t>(shifted).store_unaligned(bits);
    for (Index i = 0; i < double_lanes; ++i) bytes[k + i] = static_cast<std::int8_t>(bits[i]);
#endif
  });
  return {xsimd::reduce_add(square), xsimd::reduce_add(product), xsimd::reduce_add(byte_square),
          xsimd::reduce_add(byte_sum)};
}

double squared_distance(const double* a, const double* b, Index features) {
  Doubles sum(0);
  for_gaps(a, b, features, [&](Index, Doubles gaps) { sum += gaps * gaps; });
  return xsimd::reduce_add(sum);
}

void project(const double* point, const double* middle, Index features, const double* matrix, Index width,
             double* out) {
  constexpr Index vectors = 16 / double_lanes;
  for (Index first = 0; first < width; first += 16) {
    Doubles sums[2][vectors] = {};  // Even and odd features apart, so as not to wait for the additions.
    const auto add = [&](Index k, Doubles* to) {
      const Doubles gap(point[k] - middle[k]);
      FASTHCLUST_UNROLL
      for (Index v = 0; v < vectors; ++v) to[v] += gap * load(matrix + k * width + first + v * double_lanes);
    };
    for (Index k = 0; k + 1 < features; k += 2) {
      add(k, sums[0]);
      add(k + 1, sums[1]);
    }
    if (features % 2 == 1) add(features - 1, sums[0]);
    for (Index v = 0; v < vectors; ++v) (sums[0][v] + sums[1][v]).store_unaligned(out + first + v * double_lanes);
  }
}

constexpr ByteKernels table{sift, estimate, multiply, raise_to_farthest, round_to_bytes, squared_distance, project};

}  // namespace

template <>
const ByteKernels& kernel_table<ByteKernels, compiled_set>() {
  return table;
}

}  // namespace fasthclust
