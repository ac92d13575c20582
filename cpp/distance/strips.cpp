#include "distance/strips.hpp"

#include <algorithm>
#include <vector>

#include "support/resources.hpp"

namespace fasthclust {
namespace {

constexpr Index least_bytes_per_strip = Index{1} << 20;
constexpr Index most_bytes_per_strip = Index{1} << 24;

class Strips final : public Columns {
 public:
  Strips(const Dissimilarities& source, std::span<const Id> ids, Index width, Team& team)
      : width_(width), strips_(ceil_div(std::ssize(ids), width)) {
    team.for_ranges(std::ssize(ids), width, [&](Index begin, Index end, int) {
      strips_[begin / width] = source.columns(ids.subspan(begin, end - begin));
    });
  }

  void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const override {
    for (Index edge = begin / width_ * width_; edge < end; edge += width_) {
      const Index left = std::max(begin, edge);
      strips_[edge / width_]->distances(rows, left - edge, std::min(end - edge, width_), out + (left - begin), stride);
    }
  }

 private:
  Index width_;
  std::vector<std::unique_ptr<Columns>> strips_;
};

}  // namespace

std::unique_ptr<Columns> columns_in_strips(const Dissimilarities& source, std::span<const Id> ids, Team& team) {
  const Index bytes = std::ssize(ids) * source.bytes_per_column();
  const Index share = std::clamp(ceil_div(bytes, Index{team.size()}), least_bytes_per_strip, most_bytes_per_strip);
  const Index width = round_up(ceil_div(share, source.bytes_per_column()), Columns::alignment);
  if (std::ssize(ids) <= width) return source.columns(ids);
  require_memory(static_cast<double>(bytes));
  return std::make_unique<Strips>(source, ids, width, team);
}

}  // namespace fasthclust
