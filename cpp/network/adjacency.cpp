#include "network/adjacency.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace fasthclust {
namespace {

// Rows are read in runs of this length, which stay in the first cache through all the powers.
constexpr Index run_length = 256;
using Run = std::array<double, run_length>;

// The similarities of gene i to the genes [begin, end), where i < begin.
std::span<double> similarities(const Network& network, Index i, Index begin, Index end, Run& run) {
  const double* distances = network.distances + (condensed_row(network.size, i) + begin);
  const std::span values(run.data(), end - begin);
  if (network.is_signed) {
    std::transform(distances, distances + values.size(), values.begin(), [](double d) { return std::abs(1 - d / 2); });
  } else {
    std::transform(distances, distances + values.size(), values.begin(), [](double d) { return std::abs(1 - d); });
  }
  return values;
}

// Whole powers, which are the usual ones, go by repeated squaring. That spoils `values`.
void take_power(std::span<double> values, double power, double* out) {
  if (power != std::floor(power) || power > 64) {
    std::ranges::transform(values, out, [&](double value) { return std::pow(value, power); });
    return;
  }
  std::fill_n(out, values.size(), 1.0);
  for (auto bits = static_cast<unsigned>(power); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) std::transform(values.begin(), values.end(), out, out, std::multiplies{});
    if (bits == 1) break;
    for (double& value : values) value *= value;
  }
}

}  // namespace

void adjacency(const Network& network, double power, Genes rows, Genes columns, double* block, Team& team) {
  const Index width = columns.second - columns.first;
  team.for_ranges(rows.second - rows.first, 32, [&](Index first, Index last, int) {
    Run run;
    for (Index r = first; r < last; ++r) {
      const Index i = rows.first + r;
      const Index start = std::clamp(i + 1, columns.first, columns.second);
      double* out = std::fill_n(block + r * width, start - columns.first, 0.0);
      for (Index begin = start; begin < columns.second; begin += run_length) {
        const Index end = std::min(columns.second, begin + run_length);
        take_power(similarities(network, i, begin, end, run), power, out + (begin - start));
      }
    }
  });
}

// Each pair is read once and added both ways. Strips of rows are taken in turn, and threads share a strip by runs of
// columns, so the order of the additions does not depend on the threads.
void connectivities(const Network& network, Index powers, double* sums, Team& team) {
  const Index n = network.size;
  const Index runs = ceil_div(n, run_length);
  std::fill_n(sums, powers * n, 0.0);
  std::vector<double> row_sums(runs * powers * run_length);
  for (Index strip = 0; strip < runs; ++strip) {
    const Index first = strip * run_length;
    const Index rows = std::min(run_length, n - first);
    team.for_each(runs - strip, [&](Index task, int) {
      const Index end = std::min(n, first + (task + 1) * run_length);
      Run run;
      Run raised;
      for (Index r = 0; r < rows; ++r) {
        const Index begin = std::max(first + r + 1, first + task * run_length);
        const auto values = similarities(network, first + r, begin, end, run);
        std::ranges::copy(values, raised.begin());
        for (Index p = 0; p < powers; ++p) {
          row_sums[(task * powers + p) * run_length + r] = std::reduce(raised.begin(), raised.begin() + (end - begin));
          double* column_sums = sums + p * n + begin;
          for (Index c = 0; c < end - begin; ++c) {
            column_sums[c] += raised[c];
            raised[c] *= values[c];
          }
        }
      }
    });
    for (Index part = 0; part < (runs - strip) * powers; ++part) {
      for (Index r = 0; r < rows; ++r) sums[part % powers * n + first + r] += row_sums[part * run_length + r];
    }
    team.report(1 - static_cast<double>(pair_count(runs - strip)) / static_cast<double>(pair_count(runs + 1)));
  }
}

}  // namespace fasthclust
