// Below a height, a reducible linkage merges only within the connected components of the pairs that are that close.
// One pass over the pairs finds those, for any dissimilarities, and each is then clustered on its own.
#include "simd/dispatch.hpp"

#include "distance/subset.hpp"
#include "strategies/plan.hpp"
#include "support/union_find.hpp"

namespace fasthclust {
namespace {

Reason cannot(const Job& job) {
  if (job.cut.height == infinity || !is_reducible(job.rule)) return "it is for a cut at a height";
  if (!job.options.sizes.empty()) return "the observations stand for clusters";
  if (job.source.stored() != nullptr) return "the distances are stored already";
  return dynamic_cast<const Subset*>(&job.source) != nullptr ? "this is one component already" : nullptr;
}

Reason should_not(const Job& /*job*/) { return nullptr; }

double most_bytes(const Job& job) { return static_cast<double>(job.n) * (64 + job.source.bytes_per_column()); }

// Those with two observations or more. Each thread keeps a forest of its own.
std::vector<std::vector<Id>> find_components(const Job& job, Team& team) {
  std::vector<UnionFind> forests;
  forests.reserve(team.size());
  while (std::ssize(forests) < team.size()) forests.emplace_back(job.n);
  const auto join = [](UnionFind& sets, Id a, Id b) {
    const auto [lower, higher] = std::minmax({sets.find(a), sets.find(b)});
    sets.attach(higher, lower);
  };
  const auto& kernel = kernels<RowKernels>();
  job.view.for_each_run(team, [&](Id row, Id begin, std::span<const double> values, int thread) {
    if (kernel.least(values.data(), nullptr, 0, std::ssize(values)).value > job.cut.height) return;
    for (Id k = 0; k < std::ssize(values); ++k) {
      if (values[k] <= job.cut.height) join(forests[thread], row, begin + k);
    }
  });
  for (UnionFind& other : std::span(forests).subspan(1)) {
    for (Id x = 0; x < job.n; ++x) join(forests[0], x, other.find(x));
  }
  std::vector<std::vector<Id>> components(job.n);
  for (Id x = 0; x < job.n; ++x) components[forests[0].find(x)].push_back(x);
  std::erase_if(components, [](const auto& members) { return members.size() < 2; });
  return components;
}

Outcome run(const Job& job, Team& team) {
  team.begin_stage(0.5);
  const auto components = find_components(job, team);
  Options options = job.options;
  options.strategy = {};
  options.cut.height = std::ldexp(options.cut.height, -job.source.exponent());
  Merges all;
  for (const std::vector<Id>& members : components) {
    if (std::ssize(members) == job.n) return "all the observations are connected below the height";
    team.checkpoint();
    Merges merges = cluster(Subset(job.source, members), options, team);
    rename(merges, members);
    for (const Merge& merge : merges) all.push_back({merge.a, merge.b, job.view.converted(merge.height)});
  }
  sort_by_height(all, team);
  return all;
}

}  // namespace

const Strategy components_strategy{"connected components", cannot, should_not, most_bytes, run};

}  // namespace fasthclust
