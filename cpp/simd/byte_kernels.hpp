// The inner loops of the 8-bit search. docs/search.md derives the test that they apply.
#pragma once

#include "support/types.hpp"

namespace fasthclust {

// Vectors of signed bytes lie in strips of 16. A word is 4 consecutive features of one vector, and a strip holds the
// first word of each of its vectors, then the second, and so on. Strips come in pairs, called panels.
inline constexpr Index strip_width = 16;
inline constexpr Index panel_width = 32;
using Word = std::int32_t;

// What the test needs to know about the vectors of a strip.
struct alignas(64) StripHead {
  float square[strip_width];
  float length[strip_width];
  float scale[strip_width];
  float term[strip_width];
  Id group[strip_width];
  std::int32_t sum[strip_width];  // of the bytes
};

// With p the product of the bytes of x and y, the gate of x is shut to y if they are in one group, or if
//   square[y] - per_length[x] length[y] - per_product[x] p scale[y] - per_term[x] term[y] > limit[x].
// A NaN opens it.
struct alignas(64) StripGates {
  float per_length[strip_width];
  float per_product[strip_width];
  float per_term[strip_width];
  float limit[strip_width];
  float tuned_for[strip_width];  // not used by the kernels
};

struct Layer {
  const Word* words;
  Index length;  // of a vector, in words
  const StripHead* heads;
  const StripGates* gates;
};

// The vectors from `begin` up to `end`. If they have sketches, a pair must pass the gates of those first.
struct Strips {
  Layer full;
  Layer sketch;
  Index begin;
  Index end;
  Index step;  // from one panel of columns to the next
};

// Rough dissimilarities, from which a limit can be guessed before any gate is open.
struct Estimates {
  bool ward;               // as in CodeSpace
  Index classes;           // a multiple of a panel's width; the columns are dealt to them in turn
  float* least;            // by row and class
  std::int32_t* products;  // by panel, row and column, or null; only for rows that are the start of the first strip
};

struct Hit {
  Id row;
  Id column;
  std::int32_t product;
};

// Sums over a vector v and its bytes q.
struct Rounded {
  double square;       // v . v
  double product;      // v . q
  double byte_square;  // q . q
  double byte_sum;
};

// With p the product of the bytes of x and y, the squared distance of their points is at most
//   square[x] + square[y] + length[x] spare[y] + spare[x] length[y] - 2 p scale[x] scale[y].
struct alignas(64) FarHead {
  float square[strip_width];
  float length[strip_width];
  float spare[strip_width];
  float scale[strip_width];
};

// Vectors with their points, which lie one after another, each filled up with zeros to a multiple of 8 features.
struct FarSide {
  Layer layer;
  const FarHead* heads;
  const double* points;
};

// One strip of rows, in runs, against some panels. The vectors in one place of all the panels are a set.
struct FarTile {
  static constexpr Index most_panels = 16;

  FarSide rows;
  const Index* run_ends;
  Index runs;
  FarSide columns;
  Index panels;
  Index stride;  // of the points
  double unit;   // by which the heads have multiplied lengths
};

struct ByteKernels {
  static constexpr bool has_dot_product_sets = true;

  // Gets at most `most_hits`, and may narrow the gates.
  static constexpr Index most_hits = 64 + strip_width * panel_width;
  using Receiver = void (*)(void* state, const Hit* hits, Index count);

  // Passes on the pairs to which the row's gate is open, or the column's if the columns have gates. Columns are read
  // in whole panels. Hits wait until there are `enough`, which is at most 64. `products` are those that `estimate`
  // kept, or null.
  void (*sift)(const Strips& rows, const Strips& columns, const std::int32_t* products, Index enough, Receiver receive,
               void* state);

  // Lowers each row's least estimates to those for the columns outside its group.
  void (*estimate)(const Strips& rows, const Strips& columns, const Estimates& estimates);

  // Writes the products of one row with the first `count` columns, and with the rest of their last panel.
  void (*multiply)(const Layer& rows, Index row, const Layer& columns, Index count, std::int32_t* out);

  // Raises `greatest`, which has a panel's width of entries for each run, to the greatest squared distance between
  // the run and each set. Returns the number of distances that it had to compute.
  Index (*raise_to_farthest)(const FarTile& tile, double* greatest);

  // Rounds v = point - middle to bytes, of which the largest is +-`levels`; to zeros if v is all below `least`.
  // `bytes` has room for a multiple of 8.
  Rounded (*round_to_bytes)(const double* point, const double* middle, Index features, double levels, double least,
                            std::int8_t* bytes);

  double (*squared_distance)(const double* a, const double* b, Index features);

  // Writes (point - middle) * matrix. The matrix has a row for each feature, and its width is a multiple of 16.
  void (*project)(const double* point, const double* middle, Index features, const double* matrix, Index width,
                  double* out);
};

}  // namespace fasthclust
