"""The 8-bit search never drops a true neighbour, and its answers depend on the clusters alone."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from search_samples import TABLES, assert_same_answers, steps_for, tables, traced

from fasthclust import _core
from fasthclust._distances import as_source

RULES = ("single", "average", "ward.D", "centroid.D")


def assert_certain(steps, results):
    for (_, groups, queries, length), (bounds, distances, floors) in zip(steps, results, strict=True):
        if groups:
            distances[np.take(groups, queries)[:, None] == groups] = np.nan
        listed, eligible = ~np.isnan(bounds), ~np.isnan(distances)
        assert (bounds[listed] <= distances[listed]).all()
        assert (listed.sum(axis=1) == np.minimum(length, eligible.sum(axis=1))).all()
        assert (floors <= np.where(eligible & ~listed, distances, np.inf).min(axis=1)).all()
        assert (np.isinf(floors) == (eligible.sum(axis=1) <= length)).all()
        assert (np.where(listed, bounds, 0).max(axis=1) <= floors).all()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("table", TABLES)
def test_bounds_and_floors_hold(table, rule):
    x = table(np.random.default_rng(1), 400, 37)
    steps = steps_for(len(x), rule)
    assert_certain(steps, traced(x, rule, steps))


@pytest.mark.parametrize("rule", RULES[:3])
@pytest.mark.parametrize("table", tables("few_factors", "outliers", "two_batches"))
def test_large_tables_give_certain_answers_on_any_number_of_threads(table, rule):
    """Only these are large enough for sketches, and for threads to share a single query."""
    x = table(np.random.default_rng(2), 4500, 64)
    steps = steps_for(len(x), rule, most_queries=70)
    results = traced(x, rule, steps, threads=3)
    assert_same_answers(results, traced(x, rule, steps, threads=1))
    assert_certain(steps, results)


@pytest.mark.parametrize("table", tables("few_factors", "islands", "gaussian"))
def test_the_gates_let_through_the_least_bounds_of_all(table):
    """A list of everything passes no gate, so a short list must be its start. So must that of a search of all."""
    n = 4200
    x = table(np.random.default_rng(3), n, 48)
    some = list(range(0, n, 60))
    steps = [([], [], some, n), ([], [], some, 8), ([], [], list(range(n)), 8)]
    (every, _, _), (short, _, floors), (of_all, _, floors_of_all) = traced(x, "ward.D", steps)
    np.testing.assert_array_equal(np.sort(every)[:, :9], np.c_[np.sort(short)[:, :8], floors])
    np.testing.assert_array_equal(of_all[some], short)
    np.testing.assert_array_equal(floors_of_all[some], floors)


def test_long_lists_are_whole_even_if_the_neighbours_sit_together():
    """A sample of the rows suggests how far a list will reach, and here it is misled."""
    rng = np.random.default_rng(7)
    x = np.repeat(rng.normal(size=(150, 100)), 16, axis=0) + rng.normal(size=(2400, 100))
    steps = [([], [], list(range(100)), 40), ([], [], [3], 40)]
    assert_certain(steps, traced(x, "ward.D", steps))


@pytest.mark.parametrize("table", TABLES)
def test_a_short_list_proves_nearly_every_nearest_neighbour(table):
    x = table(np.random.default_rng(4), 600, 37)
    [(_, distances, floors)] = traced(x, "single", [([], [], list(range(600)), 16)])
    nearest, first_left_out = np.sort(distances)[:, [0, 16]].T
    clear = first_left_out > 1.2 * nearest
    assert clear.any()
    assert (nearest < floors)[clear].mean() > 0.99


@pytest.mark.parametrize(("n", "features"), [(2, 1), (3, 2), (33, 5), (70, 1100), (6, 140_000)])
def test_any_shape_works(n, features):
    x = np.random.default_rng(5).choice([-1.0, 1.0], (n, features)) + np.arange(n)[:, None] * 1e-3
    x[-1] = -x[0]
    steps = [([], [], list(range(n)), 4)]
    assert_certain(steps, traced(x, "average", steps))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("table", tables("gaussian", "few_factors", "offset", "islands", "lognormal_lengths"))
def test_complete_linkage_finds_the_farthest_pairs(table, metric):
    """With so many features, the last merges read distances that were sought in 8 bits."""
    x = table(np.random.default_rng(6), 900, 203)
    if metric == "cosine":
        x -= x.mean(axis=0)
    with as_source(x, metric, like_r=False, options={}, threads=1, progress=False) as native:
        (Z, _), (alone, _) = (
            _core.traced_linkage(native, "complete", False, "reciprocal rounds", "candidate lists", 0, threads)
            for threads in (3, 1)
        )
    np.testing.assert_array_equal(Z, alone)
    np.testing.assert_allclose(Z, hierarchy.linkage(x, "complete", metric), rtol=1e-10, atol=1e-14)
