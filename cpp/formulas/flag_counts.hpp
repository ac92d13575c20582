// The boolean metrics, from the weights of the features that are set. For a double or a SIMD vector.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

namespace fasthclust {

enum class FlagFormula : std::uint8_t { hamming, jaccard, dice, rogerstanimoto, russellrao, sokalsneath, yule };

inline constexpr std::pair<std::string_view, FlagFormula> flag_formulas[] = {
    {"jaccard", FlagFormula::jaccard},
    {"dice", FlagFormula::dice},
    {"rogerstanimoto", FlagFormula::rogerstanimoto},
    {"russellrao", FlagFormula::russellrao},
    {"sokalsneath", FlagFormula::sokalsneath},
    {"yule", FlagFormula::yule},
};

// Where 0 / 0 is 0. The whole is never negative.
template <class V>
V share_or_zero(V part, V whole) {
  using std::max;
  constexpr double least = std::numeric_limits<double>::min();  // Dividing by a subnormal number is slow.
  return part / max(whole, V(least));
}

// For every formula but Yule's. The arguments weigh the features that are set in both rows, in just one and in either,
// and all features. Each is a sum of its own in SciPy, so none may be derived from the others unless they are whole.
template <class V>
V from_flag_counts(FlagFormula formula, V both, V differ, V either, V all) {
  switch (formula) {
    case FlagFormula::jaccard:
      return share_or_zero(differ, either);
    case FlagFormula::dice:
      return differ / (2.0 * both + differ);
    case FlagFormula::rogerstanimoto:
      return 2.0 * differ / (all + differ);
    case FlagFormula::russellrao:
      return (all - both) / all;
    case FlagFormula::sokalsneath:
      return 2.0 * differ / (2.0 * differ + both);
    default:
      return differ / all;
  }
}

// These weigh the features that are set in both rows, in the first only, the second only, and neither.
template <class V>
V yule(V both, V first, V second, V neither) {
  const V discord = first * second;
  return share_or_zero(2.0 * discord, both * neither + discord);
}

// Without weights, all follows from the number that are set in both rows and in each.
template <class V>
V from_whole_counts(FlagFormula formula, V both, V in_first, V in_second, V all) {
  const V first = in_first - both;
  const V second = in_second - both;
  const V either = first + in_second;
  if (formula == FlagFormula::yule) return yule(both, first, second, all - either);
  return from_flag_counts(formula, both, first + second, either, all);
}

}  // namespace fasthclust
