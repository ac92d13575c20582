#pragma once

#include <span>
#include <vector>

#include "distance/dissimilarities.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// Some of the observations of `whole`. It refers to both of its arguments.
class Subset : public Dissimilarities {
 public:
  Subset(const Dissimilarities& whole, std::span<const Id> members) : whole_(whole), members_(members) {}

  Index size() const override { return std::ssize(members_); }
  double pair(Id i, Id j) const override { return whole_.pair(members_[i], members_[j]); }
  std::unique_ptr<Columns> columns(std::span<const Id> ids) const override;
  double cost() const override { return whole_.cost(); }

 private:
  const Dissimilarities& whole_;
  std::span<const Id> members_;
};

// A subset with a copy of its points, if `whole` has any, so that an index can search them.
class SubsetOfPoints final : public Subset {
 public:
  SubsetOfPoints(const Dissimilarities& whole, std::span<const Id> members);

  std::optional<Embedding> embedding() const override { return points_; }

 private:
  std::optional<Embedding> points_;
  Buffer<double> coordinates_;
};

}  // namespace fasthclust
