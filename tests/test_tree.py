import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from tree_samples import METHODS, chain, clades, random_linkage, shuffled

import fasthclust as fh

SMALL = [[0, 2, 1.0, 2], [3, 4, 2.0, 2], [1, 5, 3.0, 3], [6, 7, 5.0, 5]]
LABELS = ["a", "b", "c", "d", "e"]


@pytest.fixture
def tree():
    return fh.Tree(SMALL, LABELS, "average", "euclidean")


def test_a_tree_is_independent_of_the_matrices_that_go_in_and_out():
    Z = np.array(SMALL)
    tree = fh.Tree(Z)
    Z[:] = 0
    np.asarray(tree)[:] = 0
    assert_array_equal(tree.Z, SMALL)
    for field in (tree.Z, tree.merge, tree.height, tree.order):
        with pytest.raises(ValueError, match="read-only"):
            field[0] = 0


@pytest.mark.parametrize("convert", [np.float32, np.int16, np.asfortranarray, pd.DataFrame, lambda Z: Z.astype(">f8")])
def test_any_container_of_a_linkage_matrix_gives_the_same_tree(convert):
    assert_array_equal(fh.Tree(convert(np.array(SMALL))).Z, SMALL)


def test_repr_says_what_the_tree_is(tree):
    assert (
        repr(tree) == "<Tree of 5 leaves, average linkage, euclidean distance, heights 1 to 5: 'd', 'e', 'b', 'a', 'c'>"
    )


def test_a_pickle_holds_only_the_public_fields(tree):
    tree.cut(2)
    data = pickle.dumps(tree)
    copy = pickle.loads(data)
    assert (copy.labels, copy.method, copy.metric) == (LABELS, "average", "euclidean")
    assert_array_equal(copy.Z, SMALL)
    assert b"Hierarchy" not in data


def test_a_very_deep_tree_needs_no_recursion():
    n = 100_000
    tree = pickle.loads(pickle.dumps(fh.Tree(chain(n))))
    assert_array_equal(tree.order, np.arange(n)[::-1])
    assert_array_equal(np.bincount(tree.cut(3)), [0, n - 2, 1, 1])
    assert_array_equal(tree.reorder(np.arange(n), "max").order, np.arange(n))
    assert_array_equal(fh.Tree.from_newick(tree.to_newick()).height, tree.height)
    assert len(tree.prune([0])) == n - 1
    assert fh.shared_clades(tree, tree.reverse()).identical.all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("tied", [False, True])
def test_a_cut_applies_the_first_merges_and_gives_exactly_k_clusters(method, tied):
    n, Z = 30, random_linkage(1, 30, method, tied=tied)
    nodes = np.arange(n)
    for step, clusters in enumerate(fh.cutree(Z, range(n, 0, -1)).T):
        assert_array_equal(clusters, pd.factorize(nodes)[0] + 1)
        nodes[np.isin(nodes, Z[min(step, n - 2), :2])] = n + step


def test_rows_that_are_not_sorted_are_cut_by_their_heights():
    Z = [[0, 1, 3, 2], [2, 3, 1, 2], [4, 5, 4, 4]]
    assert fh.cutree(Z, k=3).tolist() == fh.cutree(Z, h=1).tolist() == [1, 2, 3, 3]


def test_members_of_small_clusters_are_unassigned(tree):
    assert tree.cut(3, min_size=2).tolist() == [1, 0, 1, 2, 2]
    assert tree.cut(h=0, min_size=2).tolist() == [0] * 5


def test_cuts_of_a_tree_from_pandas_are_labelled():
    tree = fh.Tree(SMALL, pd.Index(LABELS))
    assert tree.cut(2).to_dict() == {"a": 1, "b": 1, "c": 1, "d": 2, "e": 2}
    assert tree.cut(h=[0.5, 5]).loc["e"].to_dict() == {0.5: 5, 5: 1}


def test_negative_heights_can_be_cut():
    assert fh.cutree([[0, 2, -3, 2], [1, 3, -1, 3]], h=-2).tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        ({"k": 0}, "from 1 to 5"),
        ({"k": [2, 6]}, "not 6"),
        ({"k": 2.5}, "whole number"),
        ({"k": "2"}, "numbers"),
        ({"h": np.nan}, "NaN"),
        ({}, "either"),
        ({"k": 2, "h": 1}, "either"),
    ],
)
def test_an_impossible_cut_is_refused(tree, cut, message):
    with pytest.raises(ValueError, match=message):
        tree.cut(**cut)


def test_a_cut_by_height_is_refused_with_inversions():
    with pytest.raises(ValueError, match="by k"):
        fh.cutree([[0, 1, 2, 2], [2, 3, 1, 3]], h=1.5)


def test_results_too_large_for_memory_are_refused_early():
    tree = fh.Tree(chain(1_000_000))
    for job in (tree.cophenetic, lambda: tree.cut(range(1, 10**6)), lambda: tree.optimal_order(tree.order[:, None])):
        with pytest.raises(MemoryError):
            job()


def test_the_merge_height_of_two_labels_is_their_cophenetic_distance(tree):
    expected = squareform(hierarchy.cophenet(SMALL))
    assert_array_equal([[tree.merge_height(a, b) for b in LABELS] for a in LABELS], expected)
    assert_array_equal(tree.cophenetic().square(), expected)
    assert tree.cophenetic().labels == LABELS
    with pytest.raises(ValueError, match="'z'"):
        tree.merge_height("a", "z")


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e200, 0), (1e-200, 0), (1, 1e9)])
def test_cophenetic_correlation_holds_at_any_scale(scale, offset):
    d = pdist(np.random.default_rng(2).normal(size=(70, 3)))
    Z = hierarchy.linkage(d, "average")
    tree = fh.Tree(Z * [1, 1, scale, 1] + [0, 0, offset, 0])
    assert_allclose(tree.cophenetic_correlation(d * scale + offset), hierarchy.cophenet(Z, d)[0], rtol=1e-7)


def test_data_is_matched_by_label_and_measured_with_the_trees_metric():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(6, 20)), columns=[f"s{i}" for i in range(20)])
    tree, d = fh.hclust(table, "average", "pearson", of="columns"), pdist(table.T, "correlation")
    backwards = table.iloc[:, ::-1]
    assert_allclose(tree.cophenetic_correlation(backwards, of="columns"), hierarchy.cophenet(tree.Z, d)[0])
    assert_array_equal(tree.optimal_order(backwards, of="columns").order, tree.optimal_order(d).order)
    with pytest.raises(ValueError, match="precomputed"):
        tree.cophenetic_correlation(squareform(d))


def test_data_for_other_observations_is_refused(tree):
    for call in (tree.cophenetic_correlation, tree.optimal_order):
        with pytest.raises(ValueError, match="3 observations"):
            call([1.0, 2.0, 3.0])
        with pytest.raises(ValueError, match="lacks 'e'"):
            call(fh.Distances(np.ones(10), list("abcdz")))
        with pytest.raises(ValueError, match="'a' and 'c' is NaN"):
            call(fh.Distances([1, np.nan] + [1] * 8, LABELS))


def test_pruning_keeps_the_heights_and_order_of_the_rest():
    tree = shuffled(fh.Tree(random_linkage(4, 40, "centroid"), range(40)))
    kept = np.random.default_rng(4).random(40) < 0.5
    part = tree.keep(kept)
    assert part.labels == np.array(tree.labels)[kept].tolist()
    assert part.ordered_labels == [label for label in tree.ordered_labels if label in part.labels]
    assert_array_equal(part.cophenetic().square(), tree.cophenetic().square()[np.ix_(kept, kept)])
    assert clades(tree.prune(~kept)) == clades(tree.keep(part.labels[::-1])) == clades(part)


def test_a_subtree_is_the_whole_branch_over_its_leaves(tree):
    assert clades(tree.subtree(["a", "b"])) == {frozenset("ac"): 1, frozenset("abc"): 3}
    assert fh.Tree(SMALL).subtree([4, 3]).labels == [3, 4]


def test_a_boolean_series_selects_by_label():
    tree = fh.Tree(SMALL, pd.Index(LABELS))
    assert tree.keep((tree.cut(2) == 2)[::-1]).labels.tolist() == ["d", "e"]
    assert tree.prune((tree.cut(2) == 1).to_dict()).labels.tolist() == ["d", "e"]


def test_a_part_needs_two_leaves(tree):
    for job in (lambda: tree.keep("a"), lambda: tree.subtree([]), lambda: tree.prune(LABELS)):
        with pytest.raises(ValueError, match="two leaves"):
            job()


@pytest.mark.parametrize(
    ("merge", "order", "message"),
    [
        ([[-1, -2], [0, 1]], None, r"merge\[1\] holds 0"),
        ([[-1, -4], [-3, 1]], None, r"merge\[0\] holds -4"),
        ([[-1, 1], [-2, -3]], None, r"merge\[0\] holds 1"),
        ([[-1, -2], [-2, 1]], None, "more than once"),
        ([[-1, -2]], None, "shape"),
        ([[-1, -2], [-3, 1]], [0, 1, 2], "from 1 to 3"),
        ([[-1, -2], [-3, 1]], [1, 3, 2], "splits a cluster"),
    ],
)
def test_r_fields_that_make_no_tree_are_refused(merge, order, message):
    with pytest.raises(ValueError, match=message):
        fh.Tree.from_r(merge, [1, 2], order)


def test_rs_order_is_kept_when_it_differs_from_that_of_merge():
    assert fh.Tree.from_r([[-1, -2], [-3, 1]], [1, 2], [2, 1, 3]).order.tolist() == [1, 0, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: tree.keep([1, 0, 1, 1]), "mask or labels"),
        (lambda tree: tree.prune(np.array([0.0, 0, 0, 1])), "mask or labels"),
        (lambda tree: tree.merge_height(True, False), "True and False"),
        (lambda tree: tree.rotate({0: 3, 1: 2, 2: 1, 3: 0}), "use reorder"),
        (lambda tree: tree.rotate({0, 1, 2, 3}), "list of labels"),
        (lambda tree: tree.cut(2, min_size=-1), "min_size"),
    ],
)
def test_an_argument_that_could_be_misread_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(fh.Tree(chain(4)))


def test_a_tree_that_is_wrapped_again_keeps_what_is_not_given_anew():
    tree = fh.Tree([[0, 1, 2.0, 2]], ["a", "b"], "average", "cosine", {"scale": True})
    assert fh.Tree(tree).to_dict() == tree.to_dict()
    assert fh.Tree(tree, ["x", "y"]).to_dict() == tree.to_dict() | {"labels": ["x", "y"]}
