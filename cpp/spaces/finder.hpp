#pragma once

#include <span>

#include "simd/search_kernels.hpp"
#include "tree/merges.hpp"

namespace fasthclust {

// An index of the centres of the live clusters. Each cluster starts in a group of its own, named by its id.
class Finder {
 public:
  virtual ~Finder() = default;

  // Offers each probe every cluster in its reach. Threads may search at once. `parts` searches with the same probes
  // and each `part` below that number cover the clusters between them, with some overlap.
  virtual void search(std::span<Probe* const> probes, int part, int parts) const = 0;

  // How many parts it pays to split a single search into.
  virtual int useful_parts() const { return 1; }

  // Whether probes are much cheaper to search together when they are close in the order of `place`.
  virtual bool gains_from_order() const { return false; }
  virtual Index place(Id x) const = 0;

  // Follows merges that the centroids have made, in which `a` is gone and `b` is kept.
  virtual void follow(std::span<const Merge> merges) = 0;

  virtual void regroup(std::span<const Id> groups) = 0;
};

}  // namespace fasthclust
