#include "distance/subset.hpp"

#include <algorithm>

#include "support/resources.hpp"

namespace fasthclust {
namespace {

class SubsetColumns final : public Columns {
 public:
  SubsetColumns(const Dissimilarities& whole, std::span<const Id> members, std::span<const Id> ids)
      : members_(members), columns_(whole.columns(in_whole(ids))) {}

  void distances(std::span<const Id> rows, Index begin, Index end, double* out, Index stride) const override {
    columns_->distances(in_whole(rows), begin, end, out, stride);
  }

 private:
  std::vector<Id> in_whole(std::span<const Id> ids) const {
    std::vector<Id> result(ids.size());
    std::ranges::transform(ids, result.begin(), [&](Id id) { return members_[id]; });
    return result;
  }

  std::span<const Id> members_;
  std::unique_ptr<Columns> columns_;
};

}  // namespace

std::unique_ptr<Columns> Subset::columns(std::span<const Id> ids) const {
  return std::make_unique<SubsetColumns>(whole_, members_, ids);
}

SubsetOfPoints::SubsetOfPoints(const Dissimilarities& whole, std::span<const Id> members)
    : Subset(whole, members), points_(whole.embedding()) {
  if (!points_) return;
  const Index features = points_->features;
  require_memory(sizeof(double) * static_cast<double>(std::ssize(members) * features));
  coordinates_ = Buffer<double>(std::ssize(members) * features);
  for (Index k = 0; k < std::ssize(members); ++k) points_->write_point(members[k], &coordinates_[k * features]);
  points_->rows = {coordinates_.data(), Element::float64, features};
}

}  // namespace fasthclust
