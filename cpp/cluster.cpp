#include "cluster.hpp"

#include <cmath>
#include <stdexcept>

#include "algorithms/chain.hpp"
#include "algorithms/greedy.hpp"
#include "algorithms/prim.hpp"
#include "spaces/reader.hpp"

namespace fasthclust {
namespace {

Update on_squares(Update rule) {
  switch (rule) {
    case Update::ward: return Update::linear_ward;
    case Update::centroid: return Update::linear_centroid;
    case Update::median: return Update::linear_median;
    default: return rule;
  }
}

Merges in_order(const Reader& plain, const Options& options, Team& team) {
  const bool r = options.peer == Options::Peer::r;
  const Update rule = r ? on_squares(options.rule) : options.rule;
  const Reader reader = plain.squaring(rule != options.rule);
  RowPool pool(reader, rule, options.sizes, OnTie::choose, team);
  Merges merges = r ? eager_greedy(pool) : rule == Update::single ? prim_spanning_tree(pool) : is_reducible(rule) ? nearest_neighbor_chain(pool) : lazy_greedy(pool);
  if (!r && is_reducible(rule)) sort_by_height(merges, team);
  for (Merge& merge : merges) merge.height = reader.restore(merge.height);
  return merges;
}

}  // namespace

Merges cluster(const Dissimilarities& source, const Options& options, Team& team) {
  Merges merges;
  try {
    merges = in_order(Reader(source), options, team);
  } catch (const Unusual&) {
    merges = in_order(Reader(source).inspected(options.rule >= Update::ward, team), options, team);
  }
  for (Merge& merge : merges) {
    merge.height = std::ldexp(merge.height, source.exponent());
    if (!std::isfinite(merge.height)) throw std::overflow_error("a merge height is too large for float64");
  }
  return merges;
}

}  // namespace fasthclust
