// The peer's algorithm on a plain square matrix that fits in the cache.
#include "matrix/row_square.hpp"
#include "strategies/on_rows.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& /*job*/) { return nullptr; }

Reason should_not(const Job& job) {
  const bool small = job.keeps_peer_order && job.n <= thresholds::most_rows_in_square &&
                     job.source.cost() * pair_count(job.n) < thresholds::most_nanoseconds_in_square;
  return small ? nullptr : "the input is not small";
}

double most_bytes(const Job& job) { return 12.0 * static_cast<double>((job.n + 16) * (job.n + 16)); }

Outcome run(const Job& job, Team& team) {
  // A wide table is read in place when its distances are stored.
  const RowSource source(job, job.source.cost() > thresholds::costly_pair_in_square, team);
  RowSquare rows(source.view(), job.peer_rule, job.options.sizes);
  return merge_as_peer(rows, job, team);
}

}  // namespace

const Strategy small_square_strategy{"small square", cannot, should_not, most_bytes, run};

}  // namespace fasthclust
