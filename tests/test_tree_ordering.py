import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from tree_samples import METHODS, all_orders, chain, clades, random_linkage

import fasthclust as fh


def length(orders, square):
    return square[orders[..., :-1], orders[..., 1:]].sum(axis=-1)


def least_length(Z, square):
    """The textbook programme, with a full table of first and last leaves for every node."""
    nodes = [([leaf], np.zeros((1, 1))) for leaf in range(len(Z) + 1)]
    for left, right in Z[:, :2].astype(int):
        (a, through_a), (b, through_b) = nodes[left], nodes[right]
        links = square[np.ix_(a, b)]
        across = np.array([((row[:, None] + links).min(axis=0)[:, None] + through_b).min(axis=0) for row in through_a])
        table = np.block([[np.full_like(through_a, np.inf), across], [across.T, np.full_like(through_b, np.inf)]])
        nodes.append((a + b, table))
        nodes[left] = nodes[right] = None
    return nodes[-1][1].min()


@pytest.mark.parametrize("method", METHODS)
def test_the_optimal_order_is_the_best_of_all(method):
    rng = np.random.default_rng(0)
    for seed in range(30):
        n = 2 + seed % 10
        tree = fh.Tree(random_linkage(seed, n, method))
        d = rng.integers(-2, 5, size=n * (n - 1) // 2) if seed % 3 else rng.random(n * (n - 1) // 2)
        ordered = tree.optimal_order(d)
        assert_allclose(length(ordered.order, squareform(d)), length(all_orders(tree.Z), squareform(d)).min())
        assert clades(ordered) == clades(tree)
        assert_array_equal(ordered.Z[-1], tree.Z[-1])


@pytest.mark.parametrize("method", ["single", "average", "ward", "chain", "under a chain"])
def test_the_optimal_order_of_a_large_tree_is_that_of_the_textbook(method):
    points = np.random.default_rng(1).normal(size=(600, 3))
    if method == "under a chain":  # These outliers make every node below them keep a table.
        points[:14, 0], method = 20 * 2.5 ** np.arange(14), "average"
    d = pdist(points)
    tree = fh.Tree(chain(600) if method == "chain" else hierarchy.linkage(d, method))
    order = tree.optimal_order(d, threads=1).order
    assert_allclose(length(order, squareform(d)), least_length(tree.Z, squareform(d)), rtol=1e-13)
    assert_array_equal(tree.optimal_order(points, threads=3).order, order)
    assert_array_equal(tree.optimal_order(squareform(d), "precomputed").order, order)


def test_the_optimal_order_holds_when_its_length_would_overflow():
    tree, d = fh.Tree(random_linkage(2, 40)), np.random.default_rng(2).random(780, dtype=np.float32)
    assert_array_equal(tree.optimal_order(d.astype(float) * 2.0**1023).order, tree.optimal_order(d).order)


def test_an_error_from_the_progress_callback_stops_the_optimal_order():
    def stop(share):
        if share < 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fh.Tree(chain(6000)).optimal_order(np.random.default_rng(3).random((6000, 500)), threads=1, progress=stop)


def test_reversing_mirrors_the_order():
    tree = fh.Tree(random_linkage(4, 20))
    assert_array_equal(tree.reverse().order, tree.order[::-1])


def test_rotating_comes_as_near_as_the_tree_allows():
    for seed in range(20):
        tree, wanted = fh.Tree(random_linkage(seed, 9)), np.random.default_rng(seed).permutation(9)
        orders = np.vstack([tree.rotate(wanted).order, all_orders(tree.Z)])
        misses = ((np.argsort(orders, axis=1) - np.argsort(wanted)) ** 2).sum(axis=1)
        assert misses[0] == misses.min()


def test_weights_are_joined_by_label():
    tree = fh.Tree.from_newick("((a,b),c);")
    assert tree.reorder(pd.Series({"c": 0, "z": 7, "b": 1, "a": 2})).ordered_labels == ["c", "b", "a"]


def test_incomplete_orders_and_weights_name_the_leaf():
    tree = fh.Tree.from_newick("((a,b),c);")
    for job in (lambda: tree.rotate(["a", "c"]), lambda: tree.reorder([1, np.nan, 2]), lambda: tree.rotate("abbc")):
        with pytest.raises(ValueError, match="'b'"):
            job()


def test_a_tree_rotates_towards_another_tree():
    tree, other = fh.Tree.from_newick("((a,b),(c,d));"), fh.Tree.from_newick("(d,(c,(a,b)));")
    assert tree.rotate(other).ordered_labels == ["d", "c", "a", "b"]
