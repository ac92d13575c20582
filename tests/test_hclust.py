"""`dist` and `hclust` against the answers that reference/record_hclust.R recorded."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance

import fasthclust as fh

R = json.loads((Path(__file__).parent / "reference" / "hclust.json").read_text())
METHODS = list(R["hclust"]["plain"]["trees"])


def assert_same_tree(tree, expected):
    assert_array_equal(tree.merge, expected["merge"])
    assert_allclose(tree.height, expected["height"], rtol=1e-12, atol=1e-14)
    assert_array_equal(tree.order + 1, expected["order"])
    assert_array_equal(fh.cutree(tree, k=4), expected["cut"])


def with_gaps(rows, features, share, seed=0):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(rows, features)).round(1)
    table[rng.random(table.shape) < share] = np.nan
    return table


@pytest.mark.parametrize("name", R["dist"])
@pytest.mark.parametrize("metric", ["euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski"])
def test_dist_has_the_values_of_r(name, metric):
    case = R["dist"][name]
    options, tolerance = ({"p": 3}, 1e-14) if metric == "minkowski" else ({}, 0)
    assert_allclose(fh.dist(case["table"], metric, **options).values, case["values"][metric], rtol=tolerance)


@pytest.mark.parametrize("name", R["dist"])
@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_correlation_distances_have_the_values_of_r(name, metric):
    case = R["dist"][name]
    assert_allclose(fh.dist(case["table"], metric).values, case["values"][metric], rtol=0, atol=1e-14)


@pytest.mark.parametrize("name", R["dist"])
def test_scaling_counts_a_constant_feature_as_missing_as_r_does(name):
    case = R["dist"][name]
    table = [[*row, 0.1] for row in case["table"]]
    assert_allclose(fh.dist(table, scale=True).values, case["values"]["scaled"], rtol=1e-14)


@pytest.mark.parametrize("name", R["hclust"])
@pytest.mark.parametrize("method", METHODS)
def test_hclust_has_the_tree_of_r_ties_included(name, method):
    case = R["hclust"][name]
    assert_same_tree(fh.hclust(case["dist"], method), case["trees"][method])
    assert_same_tree(fh.hclust(case["dist"], method, members=R["members"]), case["with_members"][method])
    if method not in ("centroid", "median"):
        assert_same_tree(fh.hclust(case["table"], method), case["trees"][method])


@pytest.mark.parametrize("method", ["centroid", "median"])
def test_centroid_and_median_trees_of_a_table_are_geometric(method):
    table = R["hclust"]["plain"]["table"]
    assert_allclose(fh.hclust(table, method).Z, hierarchy.linkage(table, method), rtol=1e-12)


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
@pytest.mark.parametrize(("features", "share"), [(30, 0.05), (301, 0.02), (301, 0.4)])
def test_correlations_use_the_features_that_each_pair_has(metric, features, share):
    table = with_gaps(45, features, share)
    expected = distance.squareform(1 - pd.DataFrame(table.T).corr(metric).to_numpy(), checks=False)
    assert_allclose(fh.dist(table, metric).values, expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize("metric", ["cosine", "correlation", "braycurtis", "hamming", "chebyshev"])
def test_other_metrics_leave_out_missing_values_with_their_weights(metric):
    table, w = with_gaps(12, 20, 0.1), np.arange(20.0)
    expected = []
    for i, j in zip(*np.triu_indices(12, 1), strict=True):
        common = ~np.isnan(table[i] + table[j])
        expected.append(distance.pdist(table[[i, j]][:, common], metric, w=w[common])[0])
    assert_allclose(fh.dist(table, metric, w=w).values, expected, rtol=1e-12)


def test_pearson_keeps_its_digits_when_a_gap_hides_an_outlier():
    table = np.array([[1e17, 1, 2, 4, 3], [np.nan, 2, 1, 5, 9]])
    assert_allclose(fh.dist(table, "pearson").values, distance.pdist(table[:, 1:], "correlation"), rtol=1e-13)


@pytest.mark.parametrize("metric", ["pearson", "spearman", "cosine"])
def test_identical_rows_with_gaps_are_at_distance_zero(metric):
    table = np.tile(with_gaps(1, 50, 0.1), (5, 1))
    table[0, 3] = np.nan
    assert not fh.dist(table, metric).values.any()


def test_constant_features_count_as_missing_in_a_table_too_large_for_a_matrix(monkeypatch):
    case = R["dist"]["plain"]
    monkeypatch.setattr("fasthclust._distances.metrics._EXACT_TIES_UP_TO", 10)
    assert_allclose(fh.dist([[*row, 0.1] for row in case["table"]], scale=True), case["values"]["scaled"], rtol=1e-14)


def test_labels_follow_the_observations():
    frame = pd.DataFrame(R["hclust"]["plain"]["table"], columns=list("abcdefghi"))
    d = pickle.loads(pickle.dumps(fh.dist(frame, "pearson", of="columns")))
    assert_allclose(d.square(), 1 - frame.corr(), atol=1e-14)
    assert list(d.square().index) == list(d.square().columns) == list(frame.columns)
    for tree in (fh.hclust(d), fh.hclust(d.square(), metric="precomputed")):
        assert_array_equal(tree.Z, fh.hclust(frame, metric="pearson", of="columns").Z)
        assert list(fh.cutree(tree, k=2).index) == list(frame.columns)


def test_members_are_joined_by_label():
    case = R["hclust"]["plain"]
    frame = pd.DataFrame(case["table"]).rename(index="s{}".format)
    members = pd.Series(R["members"], index=frame.index).iloc[::-1]
    assert_same_tree(fh.hclust(frame, "average", members=members), case["with_members"]["average"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "ward"}, r"ward\.D2.*ward\.D"),
        ({"method": "upgma"}, "Invalid method 'upgma'"),
        ({"metric": "pearson"}, "applies to observations"),
        ({"scale": True}, "scale= applies to observations"),
        ({"members": [1, 2]}, "2 values, but there are 3"),
        ({"members": [1, 0, 2]}, "positive"),
        ({"members": [1, None, 2]}, "missing"),
    ],
)
def test_arguments_that_cannot_apply_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        fh.hclust([1.0, 2.0, 3.0], **arguments)


TABLE = pd.DataFrame(np.random.default_rng(5).normal(size=(12, 4)) * [1, 5, 25, 125], list("abcdefghijkl"))


def test_names_may_be_abbreviated_as_in_r():
    tree = fh.hclust(TABLE, "ave", "man")
    assert (tree.method, tree.metric, fh.dist(TABLE, "can").metric) == ("average", "manhattan", "canberra")
    with pytest.raises(ValueError, match="Invalid method"):
        fh.hclust(TABLE, "m")
    with pytest.raises(ValueError, match="canberra in R and cityblock in SciPy"):
        fh.dist(TABLE, "c")


def test_arithmetic_on_distances_keeps_their_labels_and_leaves_them_unchanged():
    d = squared = fh.dist(TABLE)
    squared **= 2
    np.testing.assert_allclose((np.sqrt(squared) + d) / 2, fh.pdist(TABLE))
    assert list(fh.hclust(squared, "centroid").labels) == list(TABLE.index)
    with pytest.raises(ValueError, match="same labels in the same order"):
        d + fh.dist(TABLE[::-1])


def test_dist_condenses_a_square_matrix_and_labels_a_series():
    d = fh.dist(fh.dist(TABLE).square(), "precomputed")
    np.testing.assert_array_equal(d.values, fh.pdist(TABLE))
    assert list(d.labels) == list(fh.dist(TABLE[0]).labels) == list(TABLE.index)


@pytest.mark.parametrize("how", [{"scale": True}, {"metric": "minkowski", "p": 0.5, "w": [9, 5, 1, 0.1]}])
def test_a_tree_measures_a_table_as_its_own_was_measured(how):
    d = fh.dist(TABLE, **how)
    for tree in (fh.hclust(TABLE, **how), pickle.loads(pickle.dumps(fh.hclust(d).reverse()))):
        assert tree.cophenetic_correlation(TABLE) == pytest.approx(tree.cophenetic_correlation(d))
        assert tree.cophenetic_correlation(TABLE, "euclidean") == pytest.approx(
            tree.cophenetic_correlation(fh.dist(TABLE))
        )


def test_a_function_is_not_replaced_by_the_metric_of_its_name():
    def cosine(u, v):
        return abs(u[0] - v[0])

    with pytest.raises(ValueError, match="Pass metric="):
        fh.hclust(TABLE, metric=cosine).optimal_order(TABLE)
