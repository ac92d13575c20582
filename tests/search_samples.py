"""Tables that are hard for 8 bits, and a way to drive the batch search over them."""

import numpy as np

from fasthclust import _core
from fasthclust._distances import as_source


def gaussian(rng, n, d):
    return rng.normal(size=(n, d))


def few_factors(rng, n, d):
    return rng.normal(size=(n, 4)) @ rng.normal(size=(4, d)) + 0.1 * rng.normal(size=(n, d))


def outliers(rng, n, d):
    return few_factors(rng, n, d) * np.where(np.arange(n) % 97 == 0, 10.0 ** rng.uniform(2, 60, n), 1)[:, None]


def offset(rng, n, d):
    return gaussian(rng, n, d) + 1e12


def two_batches(rng, n, d):
    return few_factors(rng, n, d) + 1e9 * (np.arange(n) % 3 == 0)[:, None]


def islands(rng, n, d):
    return 1e4 * gaussian(rng, 5, d)[rng.integers(5, size=n)] + gaussian(rng, n, d)


def near_duplicates(rng, n, d):
    noise = rng.choice([0, 1e-13, 1e-7, 1e-3], (n, 1)) * gaussian(rng, n, d)
    return gaussian(rng, n // 20, d)[rng.integers(n // 20, size=n)] + noise


def one_huge_feature(rng, n, d):
    return gaussian(rng, n, d) * np.r_[1e6, np.ones(d - 1)]


def many_scales(rng, n, d):
    return gaussian(rng, n, d) * 10.0 ** rng.uniform(-60, 60, (n, 1))


def lognormal_lengths(rng, n, d):
    return gaussian(rng, n, d) * rng.lognormal(size=(n, 1))


def tiny(rng, n, d):
    return gaussian(rng, n, d) * 1e-70


def bits(rng, n, d):
    return (rng.random((n, d)) < 0.05).astype(float)


def mostly_zeros(rng, n, d):
    return gaussian(rng, n, d) * (rng.random((n, 1)) < 0.3)


TABLES = (
    *(gaussian, few_factors, outliers, offset, two_batches, islands, near_duplicates, one_huge_feature),
    *(lognormal_lengths, many_scales, tiny, bits, mostly_zeros),
)


def tables(*names):
    return [table for table in TABLES if table.__name__ in names]


def steps_for(n, rule, most_queries=np.inf):
    """Searches of all sizes, between merges that build some huge clusters or, for single linkage, new groups."""
    rng = np.random.default_rng(n)
    live = rng.permutation(n).tolist()
    steps = []
    plan = [
        (1, n, 8),
        (0.99, 1, 16),
        (0.8, 9, 300),
        (0.7, 60, 5),
        (0.6, 200, 20),
        (0.95, n, 12),
        (0.2, 3, 4),
        (0.05, n, 9),
    ]
    for share, count, length in plan:
        merges, groups = [], []
        if rule == "single":
            groups = np.where(rng.random(n) < share, rng.integers(40, size=n), 0).tolist()
        else:
            for _ in range(int(len(live) * (1 - share))):
                gone = live.pop()
                merges.append((gone, live[rng.integers(rng.choice([2, len(live)]))]))
        steps.append((merges, groups, live[: min(count, most_queries)], length))
    return steps


def traced(x, rule, steps, engine=None, threads=2):
    with as_source(x, "euclidean", like_r=False, options={}, threads=1, progress=False) as native:
        return _core.trace_search(native, rule, steps, engine, threads)


def assert_same_answers(results, expected):
    for (bounds, _, floors), (expected_bounds, _, expected_floors) in zip(results, expected, strict=True):
        np.testing.assert_array_equal(bounds, expected_bounds)
        np.testing.assert_array_equal(floors, expected_floors)
