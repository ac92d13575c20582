// The nearest-neighbour chain over the means of sparse rows, in linear memory.
#include <cmath>

#include "algorithms/chain.hpp"
#include "points/sparse_clusters.hpp"
#include "strategies/strategy.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) {
  const auto points = sparse_embedding(job.source);
  if (!points) return "it is for a sparse table under Euclidean, cosine or correlation distances";
  if (!job.options.sizes.empty()) return "the observations stand for clusters";
  const Update rule = job.options.rule;
  const bool by_angle = points->form == Embedding::Form::half && (rule == Update::average || rule == Update::weighted);
  if (!by_angle && !(points->form == Embedding::Form::root && rule == Update::ward)) return "it is for other methods";
  // Rounding decides ties between angles in any case, and the others fall as in SciPy. Under Ward, large clusters of
  // texts tie so often that replaying them takes longer than the row pool.
  return job.keeps_peer_order && (job.follows_r || !by_angle) ? "it would break ties in its own way" : nullptr;
}

Reason should_not(const Job& job) {
  if (job.n < thresholds::fewest_rows_for_inverted_index) return "there are too few observations";
  return job.keeps_peer_order && job.source.cost() > thresholds::costly_sparse_pair ? "the rows are too long" : nullptr;
}

double most_bytes(const Job& job) {
  return 150.0 * job.n + 48.0 * static_cast<double>(sparse_embedding(job.source).value().rows.values.size());
}

Outcome run(const Job& job, Team& team) {
  require_memory(most_bytes(job));
  SparseClusters clusters(sparse_embedding(job.source).value(), job.options.rule, team);
  Merges merges = nearest_neighbor_chain(clusters);
  for (Merge& merge : merges) merge.height = job.view.converted(job.squares ? std::sqrt(merge.height) : merge.height);
  sort_by_height(merges, team);
  return merges;
}

}  // namespace

const Strategy sparse_chain_strategy{"chain over an inverted index", cannot, should_not, most_bytes, run};

}  // namespace fasthclust
