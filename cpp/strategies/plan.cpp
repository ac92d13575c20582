#include "strategies/plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

#include "neighbors/engine.hpp"

namespace fasthclust {
namespace {

constexpr std::array plan{&listed_pairs_strategy, &small_square_strategy,  &spanning_tree_strategy,
                          &rounds_strategy,       &untied_strategy,        &chain_strategy,
                          &heap_strategy,         &closest_pairs_strategy, &sparse_chain_strategy,
                          &two_passes_strategy,   &components_strategy,    &row_pool_strategy};

Reason objection(const Strategy& strategy, const Job& job) {
  if (job.options.strategy.empty()) {
    const Reason reason = strategy.cannot(job);
    return reason != nullptr ? reason : strategy.should_not(job);
  }
  return job.options.strategy == strategy.name ? strategy.cannot(job) : "another strategy was asked for";
}

// An index works on the gaps between unit vectors, and the source on their products, which round in steps of 2^-53.
double rounding_of_angles(const Dissimilarities& source) {
  const auto points = source.embedding();
  return points && points->form == Embedding::Form::half ? 0x1p-53 * static_cast<double>(2 * points->features + 32) : 0;
}

Merges in_callers_units(Merges merges, const Job& job) {
  const int exponent = job.source.exponent();
  // In R's order, rounding can put a merge an ulp below the one before, and then no height would cut the tree.
  for (Index m = 1; is_reducible(job.rule) && m < std::ssize(merges); ++m) {
    merges[m].height = std::max(merges[m].height, merges[m - 1].height);
  }
  const bool on_angles = rounding_of_angles(job.source) > 0 && !job.squares;
  for (Merge& merge : merges) {
    const double restored = on_angles && merge.height < 0x1p-54 ? 0 : job.view.restore(merge.height);
    merge.height = exponent != 0 ? std::ldexp(restored, exponent) : restored;
    if (!std::isfinite(merge.height) || (merge.height == 0) != (restored == 0)) {
      throw std::overflow_error("a merge height lies beyond the range of float64; rescale the data");
    }
  }
  return merges;
}

Merges follow_plan(const Job& job, Team& team, std::vector<Step>* steps) {
  Reason last = "there is none of that name";
  for (const Strategy* strategy : plan) {
    Outcome outcome = objection(*strategy, job);
    const bool runs = std::get<Reason>(outcome) == nullptr;
    if (runs) outcome = strategy->run(job, team);
    auto* merges = std::get_if<Merges>(&outcome);
    const Reason reason = merges != nullptr ? nullptr : std::get<Reason>(outcome);
    if (steps != nullptr) steps->push_back({strategy->name, reason, 0});
    if (merges != nullptr) return in_callers_units(std::move(*merges), job);
    const bool next_has_index = strategy == &untied_strategy;
    if (runs && !next_has_index && job.options.engine != nullptr) job.options.engine->give_way(reason);
    if (job.options.strategy == strategy->name) last = reason;
  }
  throw std::invalid_argument(std::string("the strategy declined, because ") + last);
}

}  // namespace

Job::Job(const CheckedView& view, const Options& options)
    : source(view.source()),
      options(options),
      n(view.size()),
      rule(linear_form(options.rule)),
      squares(rule != options.rule),
      keeps_peer_order(source.stored() != nullptr || n <= options.most_rows_in_peer_order),
      // R's order on ties could cost a large single linkage its linear memory.
      follows_r(options.peer == Options::Peer::r && (keeps_peer_order || rule != Update::single)),
      peer_rule(follows_r ? rule : options.rule),
      view(view.squaring(follows_r && squares)),
      cut(options.cut) {
  if (cut.height == infinity) return;
  cut.height =
      widened(widened(this->view.converted(std::ldexp(cut.height, -source.exponent()) + rounding_of_angles(source))));
}

Merges cluster(const Dissimilarities& source, const Options& options, Team& team, std::vector<Step>* steps) {
  const CheckedView view(source, needs_squares(options.rule));
  try {
    return follow_plan(Job(view, options), team, steps);
  } catch (const OutOfRange&) {  // The same plan, in other units. Or else this finds the pair that is at fault.
    if (steps != nullptr) steps->clear();
    team.begin_stage(0.2);
    return follow_plan(Job(view.rescaled(team), options), team, steps);
  }
}

std::vector<Step> explain(const Dissimilarities& source, const Options& options) {
  const Job job(CheckedView(source), options);
  std::vector<Step> steps;
  for (const Strategy* strategy : plan) {
    const Reason reason = objection(*strategy, job);
    steps.push_back({strategy->name, reason, reason == nullptr ? strategy->most_bytes(job) : 0});
  }
  return steps;
}

}  // namespace fasthclust
