"""Data that falls into districts, which are clustered apart. That starts at 3,000 observations."""

import numpy as np
import pytest
from naive import METHODS, SHAPES, assert_same_tree
from numpy.testing import assert_array_equal
from scipy.cluster.hierarchy import linkage as scipy_linkage
from scipy.spatial.distance import pdist, squareform

import fasthclust as fh

N = 3000


def _apart(rng):
    return SHAPES["blobs"](rng, N, 30)


def _bridged(rng):
    """Some observations lie between two clusters, and some far from all."""
    x = _apart(rng)
    share = rng.uniform(-0.3, 1, size=(12, 1))
    x[::250] = share * x[1::250] + (1 - share) * x[2::250]
    return x


def _mirrored(rng):
    """Every height comes twice, in different districts."""
    x = _apart(rng)[: N // 2]
    return np.vstack([x, -x])


def _sorted(rng):
    x = _apart(rng)
    return x[np.argsort(x[:, 0])]


def _zero_between_unlike_rows(rng):
    x = _apart(rng)
    d = pdist(x)
    d[d.argmin()] = 0
    return d


MATRICES = {
    "apart": lambda rng: pdist(_apart(rng)),
    "bridged": lambda rng: pdist(_bridged(rng)),
    "touching": lambda rng: pdist(SHAPES["blobs"](rng, N, 4)),
    "mirrored": lambda rng: pdist(_mirrored(rng)),
    "sorted": lambda rng: pdist(_sorted(rng)),
    "not a metric": lambda rng: pdist(_apart(rng)) * rng.uniform(0.8, 1.2, N * (N - 1) // 2),
    "capped": lambda rng: np.minimum(pdist(_apart(rng)), 15.1),
    "zero": _zero_between_unlike_rows,
}


@pytest.mark.parametrize("kind", MATRICES)
def test_a_matrix_gives_scipys_tree(kind):
    d = MATRICES[kind](np.random.default_rng(20))
    for method in METHODS[1:]:
        assert_same_tree(fh.linkage(d, method), scipy_linkage(d, method))


@pytest.mark.parametrize("kind", ["bridged", "mirrored", "capped"])
def test_a_matrix_gives_rs_tree(kind):
    """Giving `members` takes R's own algorithm, which the recorded answers pin down."""
    d = MATRICES[kind](np.random.default_rng(21))
    for method in ("complete", "mcquitty", "ward.D", "median"):
        assert_same_tree(fh.hclust(d, method).Z, fh.hclust(d, method, members=np.ones(N)).Z)


@pytest.mark.parametrize("method", ["complete", "average", "weighted"])
def test_a_table_gives_scipys_tree(method):
    x = _bridged(np.random.default_rng(22))
    assert_same_tree(fh.linkage(x, method, "cityblock"), scipy_linkage(x, method, "cityblock"))


@pytest.mark.parametrize("method", ["average", "ward", "centroid"])
def test_neither_threads_nor_layout_change_a_bit(method):
    d = pdist(_apart(np.random.default_rng(23)))
    expected = fh.linkage(d, method, threads=1)
    assert_array_equal(fh.linkage(d, method, threads=3), expected)
    assert_array_equal(fh.linkage(squareform(d), method, "precomputed"), expected)


@pytest.mark.parametrize("pair", [(1, 2), (1777, 2999)])
def test_a_value_that_is_not_finite_is_named(pair):
    square = squareform(pdist(_apart(np.random.default_rng(24))))
    square[pair] = np.nan
    with pytest.raises(ValueError, match=f"{pair[0]} and {pair[1]}"):
        fh.linkage(squareform(square, checks=False), "average")
