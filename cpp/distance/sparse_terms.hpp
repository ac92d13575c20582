// The formulas of the metrics over sparse rows. Included by sparse_metrics.cpp only.
//
// A pair has a sum, which `finish` turns into its distance, given a number for each row that is called its tail.
// A term with `shared` sums over the features that both rows have. A term with `difference` sums over those that
// either has, which is slower but gives the bits of the dense table, where rounding decides ties.
#pragma once

#include <algorithm>
#include <cmath>

#include "formulas/flag_counts.hpp"

namespace fasthclust::sparse_terms {

struct SquaredEuclidean {
  static double difference(double x, double y) { return (x - y) * (x - y); }
  static double finish(double sum, double, double) { return sum; }
};

struct Cityblock {
  static double difference(double x, double y) { return std::abs(x - y); }
  static double finish(double sum, double, double) { return sum; }
};

// Sums of whole numbers are exact in any order. The tail is the row's sum against zero.
template <class Term>
struct OfWholeNumbers {
  static double shared(double x, double y) {
    return Term::difference(x, y) - (Term::difference(x, 0) + Term::difference(0, y));
  }
  static double finish(double sum, double tail, double other) { return tail + other + sum; }
};

// Rows of unit length once their offsets, which are the tails, are taken out.
struct Angle {
  double perfect;  // a product this large means distance 0

  static double shared(double x, double y) { return x * y; }
  double finish(double sum, double tail, double other) const {
    const double r = sum - tail * other;
    return 1 - (r >= perfect ? 1 : std::max(r, -1.0));
  }
};

// The tails count the entries, here and below.
struct Hamming {
  double width;

  static double shared(double x, double y) { return x == y ? 2 : 1; }
  double finish(double sum, double tail, double other) const { return (tail + other - sum) / width; }
};

struct Flags {
  FlagFormula formula;
  double width;

  static double shared(double, double) { return 1; }
  double finish(double both, double tail, double other) const {
    return from_whole_counts(formula, both, tail, other, width);
  }
};

// Each entry is the weight of its feature, and the tails are their sums.
struct WeightedFlags {
  FlagFormula formula;
  double total;

  static double shared(double x, double) { return x; }
  double finish(double both, double tail, double other) const {
    const double first = tail - both;
    const double second = other - both;
    const double either = std::min(both + (first + second), total);
    return formula == FlagFormula::yule ? yule(both, first, second, total - either)
                                        : from_flag_counts(formula, both, first + second, either, total);
  }
};

}  // namespace fasthclust::sparse_terms
