"""Tables of float32 and 8-bit numbers, and unit rows that are made on demand, give the bits of float64."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

import fasthclust as fh

METRICS = ["euclidean", "sqeuclidean", "cosine", "correlation"]
TYPES = [np.float32, np.uint8, np.int8]


def table(shape, dtype):
    random = np.random.default_rng(0)
    if dtype is np.float32:
        return random.normal(1, size=shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.mark.parametrize("shape", [(1500, 3), (300, 130), (700, 400), (430, 641), (9, 30_000)])
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("metric", METRICS)
def test_distances_have_the_bits_of_a_float64_copy(metric, dtype, shape):
    x = table(shape, dtype)
    assert_array_equal(fh.pdist(x, metric), fh.pdist(x.astype(float), metric))


@pytest.mark.parametrize("factor", [1, 1e250])
@pytest.mark.parametrize("shape", [(700, 400), (430, 641)])
@pytest.mark.parametrize("metric", METRICS[2:])
def test_unit_rows_made_on_demand_have_the_bits_of_those_that_are_kept(metric, shape, factor):
    x = table(shape, np.float32).astype(float) * factor
    chosen = np.arange(0, len(x), 7)
    square = distance.squareform(fh.pdist(x, metric))
    assert_array_equal(distance.squareform(square[np.ix_(chosen, chosen)]), fh.pdist(x[chosen], metric))
    assert_allclose(square[0, chosen], distance.cdist(x[:1] / factor, x[chosen] / factor, metric)[0], atol=1e-14)


@pytest.mark.parametrize("shape", [(2500, 3), (2100, 130)])
@pytest.mark.parametrize("dtype", TYPES[:2])
@pytest.mark.parametrize(
    ("method", "metric"), [("ward", "euclidean"), ("single", "cosine"), ("average", "pearson"), ("complete", "sqe")]
)
def test_trees_have_the_bits_of_a_float64_copy(method, metric, dtype, shape):
    x = table(shape, dtype)
    assert_array_equal(fh.linkage(x, method, metric), fh.linkage(x.astype(float), method, metric))


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("dtype", TYPES)
def test_no_float64_copy_is_made(dtype, container):
    x = table((40, 20_000), dtype)
    data = container(x)
    tracemalloc.start()
    fh.hclust(data, "average", "cosine")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * x.size


@pytest.mark.parametrize("dtype", TYPES)
def test_what_needs_arithmetic_on_the_table_gets_float64(dtype):
    x = table((2500, 4), dtype)
    for call in (
        lambda data: fh.mds(data).points,
        lambda data: fh.dist(data, scale=True).values,
        lambda data: fh.pdist(data, w=[1, 2, 3, 4]),
        lambda data: fh.pdist(data, "cityblock"),
    ):
        assert_array_equal(call(x), call(x.astype(float)))


def test_gaps_and_infinities_in_float32_are_found():
    x = table((9, 500), np.float32)
    x[3, 1] = np.nan
    assert_array_equal(fh.dist(x).values, fh.dist(x.astype(float)).values)
    x[4, 1] = -np.inf
    with pytest.raises(ValueError, match="infinite values in 1 row: 4"):
        fh.dist(x)
