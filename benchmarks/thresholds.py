"""Measures again the crossovers of cpp/strategies/thresholds.hpp, by forcing each side on the real inputs.

For each size it prints both times and the side that the plan takes, and then where the times cross. With --routes it
times each strategy against the row pool instead, which takes several minutes.
"""

import argparse
import itertools
import math
import time
from collections.abc import Callable
from typing import NamedTuple

from real import TABLES, cities, components, images, sentences, texts, usual_metric

import fasthclust as fh
from fasthclust import _core
from fasthclust._distances import as_source

TREE, LISTS = "k-d tree", "candidate lists"
CLEAR_WIN = 2


class Route(NamedTuple):
    """A strategy, with the arguments of `_core.traced_linkage` that let it run."""

    strategy: str
    index: str | None = None
    r_ties: bool = False
    most_rows_in_peer_order: int = _core.most_rows_in_peer_order

    def __str__(self):
        ties = "R's ties" if self.r_ties else None if self.most_rows_in_peer_order else "free ties"
        return ", ".join(filter(None, (self.strategy, self.index, ties)))


ROW_POOL, SMALL_SQUARE, TWO_PASSES = Route("row pool"), Route("small square"), Route("two passes")
INVERTED_INDEX = Route("chain over an inverted index")


class Job(NamedTuple):
    table: Callable
    method: str
    condensed: bool = False
    features: int | None = None
    metric: str | None = None

    def __str__(self):
        width = self.features and f"{self.features} features"
        parts = (self.table.__name__, width, self.metric, self.condensed and "condensed", self.method)
        return ", ".join(filter(None, parts))

    def source(self, rows):
        x, metric = self.table(rows, self.features), self.metric or usual_metric(self.table, self.method)
        return as_source(fh.pdist(x, metric) if self.condensed else x, metric, like_r=False)


class Crossover(NamedTuple):
    job: Job
    below: Route  # the quicker one at small sizes
    above: Route
    sizes: list[int]
    axis: str = "rows"


def with_index(method, index):
    """The route on which `linkage` uses this index."""
    if method == "centroid":
        return Route("heap of neighbours" if index == TREE else "closest pairs", index)
    return Route("spanning tree" if method == "single" else "nearest-neighbour chain", index)


def crossovers(rows):
    """Each threshold's name, and a comparison that shows it. Ward has a closed form; complete works on sets."""

    def doubling(first, last=rows):
        return [n for n in (first << step for step in range(20)) if n <= min(last, rows)]

    for condensed, method in itertools.product((True, False), ("single", "average", "centroid")):
        job = Job(components, method, condensed)
        yield "most_rows_in_square", Crossover(job, SMALL_SQUARE, ROW_POOL, doubling(40, 2560))
    for table in (sentences, images):
        job = Job(table, "average")
        yield "most_nanoseconds_in_square", Crossover(job, SMALL_SQUARE, ROW_POOL, doubling(20, 1280))

    for table in (cities, sentences):
        job = Job(table, "single", condensed=True)
        yield "fewest_stored_rows_for_two_passes", Crossover(job, ROW_POOL, TWO_PASSES, doubling(275))
    for features in (10, 50):  # No index serves this metric.
        job = Job(components, "single", features=features, metric="cityblock")
        yield "least_row_nanoseconds_for_two_passes", Crossover(job, ROW_POOL, TWO_PASSES, doubling(750))

    for method, name in (("single", ""), ("ward", ""), ("complete", "_of_sets"), ("average", "_of_sets")):
        sides = with_index(method, TREE), with_index(method, LISTS)
        widths = [2, 3, 4, 5, 6, 8, 10, 12, 15]
        yield f"most_features_in_tree{name}", Crossover(Job(components, method), *sides, widths, "features")

    for method in ("single", "ward", "centroid", "complete", "average"):
        for job in (Job(cities, method), Job(components, method, features=4)):
            yield "fewest_rows_for_tree", Crossover(job, ROW_POOL, with_index(method, TREE), doubling(125))
    for table, methods in (
        (components, ("single", "ward", "centroid", "complete", "average")),
        (sentences, ("ward", "complete")),
        (images, ("ward",)),
    ):
        for method in methods:
            sides = ROW_POOL, with_index(method, LISTS)
            yield "fewest_rows_for_lists", Crossover(Job(table, method), *sides, doubling(375))

    yield "fewest_rows_for_inverted_index", Crossover(Job(texts, "average"), ROW_POOL, INVERTED_INDEX, doubling(1500))


def seconds(source, method, route, threads):
    """The best of the calls that fill 30 ms, or infinity if the strategy declines."""
    times = []
    while sum(times) < 0.03:
        start = time.perf_counter()
        try:
            _core.traced_linkage(source, method, threads=threads, **route._asdict())
        except ValueError as error:
            if "declined" not in str(error):
                raise
            print(f"    {route}: {error}")
            return math.inf
        times.append(time.perf_counter() - start)
    return min(times)


def planned(source, method):
    steps, index = _core.explain(source, method, False, source.size - 1, math.inf)
    strategy = next(name for name, objection, _ in steps if objection is None)
    route = Route(strategy, index)
    return route if route == with_index(method, index) else Route(strategy)


def crossing(ratios):
    """Where the ratio of the times last rises through 1, between two sizes on logarithmic scales."""
    points = [(size, math.log(ratio)) for size, ratio in ratios.items() if 0 < ratio < math.inf]
    if not points:
        return "no size has both times"
    if points[-1][1] <= 0:
        return f"they cross above {points[-1][0]}"
    for (small, behind), (large, ahead) in reversed(list(itertools.pairwise(points))):
        if behind <= 0:
            return f"they cross near {small * (large / small) ** (behind / (behind - ahead)):.1f}"
    return f"they cross below {points[0][0]}"


def measure(name, crossover, rows, threads):
    job, below, above, sizes, axis = crossover
    print(f"\n{name}: {job}{f', {rows} rows' * (axis == 'features')}\n  A: {below}\n  B: {above}")
    print(f"{axis:>10} {'A, ms':>10} {'B, ms':>10} {'A / B':>7}  the plan takes")
    ratios = {}
    for size in sizes:
        with job.source(size) if axis == "rows" else job._replace(features=size).source(rows) as source:
            a, b = (seconds(source, job.method, route, threads) for route in (below, above))
            route = planned(source, job.method)
        ratios[size] = a / b
        side = {below: "A", above: "B"}.get(route, route)
        print(f"{size:10} {1e3 * a:10.3f} {1e3 * b:10.3f} {a / b:7.2f}  {side}", flush=True)
        if route == above and a / b > CLEAR_WIN:
            break
    print(f"  {crossing(ratios)}")


def rivals(job):
    """The routes that can do this job, but for the small square, which is for matrices that fit in the cache."""
    if job.method == "single":
        yield TWO_PASSES
    if job.table is texts:
        yield INVERTED_INDEX
    elif not job.condensed:
        for index in (TREE, LISTS) if job.table is cities else (LISTS,):
            yield with_index(job.method, index)
            if job.method != "single":
                yield Route("closest pairs", index, r_ties=True)
            if job.method not in ("single", "centroid"):
                yield Route("reciprocal rounds", index, most_rows_in_peer_order=0)
                yield Route("rounds before the chain", index)


def race_routes(job, rows, threads):
    with job.source(rows) as source:
        row_pool, plan = seconds(source, job.method, ROW_POOL, threads), planned(source, job.method)
        print(f"\n{job}, {rows} rows")
        for route in (ROW_POOL, *rivals(job)):
            taken = row_pool if route == ROW_POOL else seconds(source, job.method, route, threads)
            print(
                f"  {route!s:48} {1e3 * taken:8.1f} ms {row_pool / taken:7.2f}x{'  the plan' * (route == plan)}",
                flush=True,
            )


def route_jobs():
    for table in TABLES:
        yield from (Job(table, method) for method in ("single", "complete", "average", "ward", "centroid"))
        yield Job(table, "single", condensed=True)
    yield Job(texts, "average")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only what has all of these in its heading, as in: lists ward")
    parser.add_argument("--routes", action="store_true", help="time each strategy against the row pool")
    parser.add_argument("--rows", type=int, default=12_000, help="the size of the largest input (%(default)s)")
    parser.add_argument("--threads", type=int, default=0, help="by default, all")
    args = parser.parse_args()

    def wanted(heading):
        return all(word in heading for word in args.words)

    if args.routes:
        for job in route_jobs():
            if wanted(str(job)):
                race_routes(job, args.rows, args.threads)
    else:
        for name, crossover in crossovers(args.rows):
            if crossover.sizes and wanted(f"{name}: {crossover.job}"):
                measure(name, crossover, args.rows, args.threads)


if __name__ == "__main__":
    main()
