#include "spaces/coarseness.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <vector>

namespace fasthclust {

bool foresees_ties(const Dissimilarities& source) {
  constexpr Index row_count = 16;
  constexpr Index enough_repeats = 12;
  const Index column_count = source.size() / 4;
  std::array<Id, row_count> rows{};
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Id> columns(column_count);
  std::iota(columns.begin(), columns.end(), static_cast<Id>(source.size() - column_count));
  std::vector<double> values(row_count * column_count);
  source.columns(columns)->distances(rows, 0, column_count, values.data(), column_count);

  // Each value looks for itself, less its last bits, in one slot. Being overwritten hides only a few repeats.
  const int slot_bits = std::bit_width(values.size());
  std::vector<std::uint64_t> seen(std::size_t{1} << slot_bits);
  Index repeats = 0;
  for (const double value : values) {
    const std::uint64_t key = (std::bit_cast<std::uint64_t>(value) >> 8) + 1;
    std::uint64_t& slot = seen[key * 0x9E3779B97F4A7C15 >> (64 - slot_bits)];
    if (slot == key && ++repeats == enough_repeats) return true;
    slot = key;
  }
  return false;
}

}  // namespace fasthclust
