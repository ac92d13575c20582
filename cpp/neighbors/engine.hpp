// Other processes or a device, which scan codes for the batch search. They only propose candidates: the bounds that
// count are computed here, so the answers do not depend on the engine.
#pragma once

#include <functional>
#include <vector>

#include "neighbors/code_scan.hpp"

namespace fasthclust {

class Engine {
 public:
  struct Proposal {
    Id id;  // or no_id
    std::int32_t product;
  };
  // A row of proposals for each query. Outside its group, no other code has a lower bound below the row's floor.
  struct Answer {
    std::vector<Proposal> proposals;
    std::vector<double> floors;
  };
  // Takes the share that is done, and throws if the job has been cancelled.
  using Report = std::function<void(double)>;

  virtual ~Engine() = default;

  // A scan of fewer products of two bytes stays in this process.
  virtual double least_products() const = 0;

  // `key` is the same each time that the table is. `queries` may be the table itself, without empty places.
  virtual Answer scan(Index key, const CodeTable& table, const CodeTable& queries, Index width,
                      const Report& report) = 0;

  // A strategy has declined halfway, and left the job to one that has no use for an engine.
  virtual void give_way(const char* reason) = 0;
};

// Offers the lists what `CodeScan` would. Returns the places of the queries for which the proposals were not enough
// to prove that, and leaves their lists as they were. `places` has the place in the table of each cluster.
std::vector<Id> take_proposals(const Engine::Answer& answer, const CodeTable& table, const CodeTable& queries,
                               std::span<const Id> places, const Centroids& centroids, const BoundLists& lists,
                               Team& team);

}  // namespace fasthclust
