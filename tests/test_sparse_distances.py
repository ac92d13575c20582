"""Lists of close pairs, with `absent=` for the others."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import fasthclust as fh

METHODS = ["single", "complete", "average", "weighted"]


def listed(n, rows, columns, values):
    """One entry for each of the pairs, in the upper triangle."""
    low, high = np.minimum(rows, columns), np.maximum(rows, columns)
    kept = np.unique(low * n + high, return_index=True)[1]
    kept = kept[low[kept] != high[kept]]
    return sparse.coo_array((values[kept], (low[kept], high[kept])), shape=(n, n))


def filled(near, absent):
    square = np.full(near.shape, float(absent))
    square[near.row, near.col] = square[near.col, near.row] = near.data
    return squareform(square, checks=False)


def banded(n, rng, draw):
    rows = rng.integers(n, size=8 * n)
    return listed(n, rows, (rows + rng.integers(1, 12, size=8 * n)) % n, draw(8 * n))


def among_a_million(near):
    """With so many items, only a component of a few hundred is filled in."""
    return sparse.coo_array((near.data, (near.row, near.col)), shape=(1 << 20, 1 << 20))


def assert_same_below(Z, expected, absent):
    n, count = len(expected) + 1, np.count_nonzero(expected[:, 2] < absent * (1 - 1e-9))
    ids = Z[:count, :2]
    assert_array_equal(np.where(ids > len(Z), ids - (len(Z) + 1 - n), ids), expected[:count, :2])
    assert_allclose(Z[:count, 2], expected[:count, 2], rtol=1e-10)
    assert_allclose(Z[count:, 2][:1000], absent)


@pytest.mark.parametrize("method", METHODS)
def test_ties_fall_as_in_the_filled_in_matrix(method):
    rng = np.random.default_rng(0)
    near = banded(400, rng, lambda count: rng.integers(8, size=count) / 10)
    assert_same_below(
        fh.linkage(near, method, "precomputed", absent=0.7), hierarchy.linkage(filled(near, 0.7), method), 0.7
    )
    assert_same_below(fh.hclust(near, method, "precomputed", absent=0.7).Z, fh.hclust(filled(near, 0.7), method).Z, 0.7)


@pytest.mark.parametrize("method", METHODS)
def test_small_components_of_a_large_list_keep_their_ties_too(method):
    rng = np.random.default_rng(1)
    near = sparse.block_diag(
        [banded(size, rng, lambda count: rng.integers(1, 6, size=count) / 7) for size in [70] * 31]
    )
    tree, expected = fh.hclust(near, method, "precomputed", absent=1), fh.hclust(filled(near, 1), method)
    assert_array_equal(tree.cut(h=[0.2, 0.5, 0.9, 0.99]), expected.cut(h=[0.2, 0.5, 0.9, 0.99]))
    assert tree.cut(h=1).max() == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("e_values", [False, True])
def test_a_large_component_gives_the_tree_of_the_filled_in_matrix(method, e_values):
    rng = np.random.default_rng(2)
    near = banded(600, rng, rng.random)
    if e_values:  # Only the pairs within a run of five are tiny.
        near.data[near.row // 5 == near.col // 5] **= 30
    Z = fh.linkage(among_a_million(near), method, "precomputed", absent=1)
    assert_same_below(Z, hierarchy.linkage(filled(near, 1), method), 1)


@pytest.mark.parametrize(("hubs", "extra"), [(1, 0), (2, 300), (3, 1500)])
def test_hubs_give_the_tree_of_the_filled_in_matrix(hubs, extra):
    rng, n = np.random.default_rng(hubs), 2500
    rows = np.r_[np.repeat(rng.choice(n, hubs, replace=False), n), rng.integers(n, size=extra)]
    columns = np.r_[np.tile(np.arange(n), hubs), rng.integers(n, size=extra)]
    # The hubs are far from each other, and take in their own shares of the rest.
    values = np.r_[1 - rng.random(hubs * n) ** (3 * hubs), 1 - rng.random(extra) / 100]
    near = listed(n, rows, columns, values)
    Z = fh.linkage(among_a_million(near), "average", "precomputed", absent=1)
    expected = hierarchy.linkage(filled(near, 1), "average")
    count = np.count_nonzero(expected[:, 2] < 1 - 1e-9)
    assert_allclose(1 - Z[:count, 2], 1 - expected[:count, 2], atol=1e-13)
    assert_array_equal(Z[:count, 3], expected[:count, 3])


def test_rounding_among_equal_distances_makes_no_inversion():
    rng = np.random.default_rng(0)
    near = listed(200, *rng.integers(200, size=(2, 100)), rng.random(100) / 2)
    assert not any(fh.hclust(filled(near, absent), "average").nodes.has_inversions for absent in (0.6, 0.7, 0.9, 1.1))


def test_a_stored_zero_is_a_distance_and_a_pair_may_be_listed_either_way_or_both():
    near = sparse.coo_array(([0.0, 0.5, 0.5, 0.5], ([1, 2, 3, 3], [0, 3, 2, 2])), shape=(5, 5))
    assert fh.linkage(near, "average", "precomputed", absent=2)[:, 2].tolist() == [0, 0.5, 2, 2]
    assert near.nnz == 4


def test_clusters_and_explain_take_a_list_too():
    rng = np.random.default_rng(4)
    near = banded(3000, rng, rng.random)
    expected = fh.hclust(near, "average", "precomputed", absent=1).cut(h=0.6)
    assert_array_equal(fh.clusters(near, "average", "precomputed", absent=1, h=0.6), expected)
    assert fh.explain(near, "average", "precomputed", absent=1).strategy == "listed pairs"


def test_the_advice_on_a_list_without_absent_works_in_other_functions():
    near = sparse.coo_array(([2.5, 1], ([0, 2], [1, 3])), shape=(4, 4))
    with pytest.raises(ValueError, match=r'dist\(D, "precomputed", absent=3\)\.square\(\)'):
        fh.diana(near, "precomputed")
    assert fh.diana(fh.dist(near, "precomputed", absent=3).square(), "precomputed").height.tolist() == [1, 2.5, 3]


def test_other_methods_read_the_filled_in_matrix():
    rng = np.random.default_rng(3)
    near = banded(400, rng, rng.random)
    assert_allclose(fh.linkage(near, "ward", "precomputed", absent=1), hierarchy.ward(filled(near, 1)))


@pytest.mark.parametrize(
    ("values", "columns", "absent", "message"),
    [
        ([0.1, 0.2], [1, 2], None, "absent="),
        ([0.1, 0.2], [1, 2], np.inf, "absent must be a finite distance"),
        ([0.1, 1.5], [1, 2], 1, "1.5 in row 1, column 2. That is above absent=1"),
        ([0.1, np.nan], [1, 2], 1, "nan in row 1, column 2"),
        ([-0.1, 0.2], [1, 2], 1, "-0.1 in row 0, column 1"),
        ([0.1, 1.0], [1, 1], 1, "1 in row 1, column 1. The diagonal must be 0"),
        ([0.1, 0.2], [1, 0], 1, "observations 0 and 1 both at 0.1 and at 0.2"),
    ],
)
def test_a_bad_list_is_refused_with_its_place(values, columns, absent, message):
    with pytest.raises(ValueError, match=message):
        fh.hclust(sparse.csr_array((values, ([0, 1], columns)), shape=(4, 4)), "average", "precomputed", absent=absent)


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        (np.zeros((3, 3)), {"metric": "precomputed", "absent": 1}, "the data is not one"),
        (sparse.csr_array((3, 4)), {"metric": "precomputed", "absent": 1}, r"shape \(3, 4\)"),
        (sparse.eye_array(3, k=1), {"metric": "precomputed", "absent": 1}, "dia format"),
        (sparse.eye_array(3, k=1).tocsr(), {"absent": 1}, 'takes metric="precomputed"'),
        (sparse.eye_array(3, k=1).tocsr(), {}, "looks like a distance matrix or a graph"),
    ],
)
def test_absent_goes_only_with_a_sparse_matrix_of_distances(data, arguments, message):
    with pytest.raises(ValueError, match=message):
        fh.hclust(data, **arguments)
