"""The fastcluster and scikit-learn interfaces."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn.base import clone
from sklearn.metrics import pairwise_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from fasthclust import fastcluster
from fasthclust.sklearn import AgglomerativeClustering, FeatureAgglomeration

X = np.random.default_rng(0).normal(size=(80, 4))


@pytest.mark.parametrize("method", ["single", "complete", "average", "weighted", "ward", "centroid", "median"])
def test_fastcluster_functions_give_the_tree_of_scipy_and_keep_their_input(method):
    x = X.round()
    d = distance.pdist(x)
    expected = hierarchy.linkage(d, method)
    assert_allclose(fastcluster.linkage(d, method, preserve_input=False), expected, rtol=1e-12)
    assert_allclose(getattr(fastcluster, method)(d), expected, rtol=1e-12)
    assert_allclose(fastcluster.linkage_vector(x, method), expected, rtol=1e-12)
    assert_array_equal(d, distance.pdist(x))


def test_fastcluster_applies_ward_to_any_metric():
    expected = hierarchy.linkage(distance.pdist(X, "cityblock"), "ward")
    assert_allclose(fastcluster.linkage(X, "ward", "cityblock"), expected)


@pytest.mark.parametrize(
    ("metric", "name", "value"), [("minkowski", "p", 3), ("seuclidean", "V", [1, 2, 3, 4]), ("mahal", "VI", np.eye(4))]
)
def test_extraarg_is_the_option_of_the_metric(metric, name, value):
    expected = hierarchy.linkage(distance.pdist(X, metric, **{name: value}))
    assert_allclose(fastcluster.linkage_vector(X, "single", metric, value), expected)


def test_matching_is_a_boolean_metric_in_linkage_vector():
    counts = X.round()
    assert_allclose(
        fastcluster.linkage_vector(counts, metric="matching"), hierarchy.linkage(counts != 0, metric="hamming")
    )


@pytest.mark.parametrize("copy", [clone, lambda model: clone(pickle.loads(pickle.dumps(model)))])
def test_a_copy_of_the_estimator_and_its_cache_know_whether_the_metric_was_named(copy, tmp_path):
    square = distance.squareform(distance.pdist(X))
    assert copy(AgglomerativeClustering(metric="euclidean", memory=str(tmp_path))).fit(square).n_leaves_ == 80
    with pytest.raises(ValueError, match="looks like a distance matrix"):
        copy(AgglomerativeClustering(memory=str(tmp_path))).fit(square)


@parametrize_with_checks([AgglomerativeClustering(), FeatureAgglomeration()])
def test_the_estimator_keeps_the_conventions_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "cut", [{"n_clusters": k} for k in (1, 2, 9, 80)] + [{"n_clusters": None, "distance_threshold": 2}]
)
@pytest.mark.parametrize(
    ("linkage", "metric"),
    [("ward", "euclidean"), ("average", "manhattan"), ("complete", "precomputed"), ("average", pairwise_distances)]
    + [("single", metric) for metric in ("euclidean", "l1", "canberra", "cosine", "sqeuclidean", "precomputed")],
)
def test_the_estimator_has_the_attributes_of_scikit_learn(linkage, metric, cut):
    data = distance.squareform(distance.pdist(X)) if metric == "precomputed" else X
    ours = AgglomerativeClustering(linkage=linkage, metric=metric, **cut).fit(data)
    theirs = sklearn.cluster.AgglomerativeClustering(linkage=linkage, metric=metric, compute_distances=True, **cut)
    for name in (name for name in vars(theirs.fit(data)) if name.endswith("_")):
        assert_allclose(getattr(ours, name), getattr(theirs, name), err_msg=name)


@pytest.mark.parametrize(
    ("shape", "metric"),
    [((2, 1), "l2"), ((4000, 2), "l2"), ((2000, 12), "l2"), ((1500, 300), "l2"), ((4000, 150), "l1")],
)
def test_single_linkage_numbers_its_clusters_like_scikit_learn_on_larger_tables(shape, metric):
    data = np.random.default_rng(0).normal(size=shape)
    settings = {"n_clusters": min(40, len(data)), "linkage": "single", "metric": metric}
    ours = AgglomerativeClustering(**settings).fit(data)
    theirs = sklearn.cluster.AgglomerativeClustering(**settings).fit(data)
    np.testing.assert_array_equal(ours.children_, theirs.children_)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    assert (ours.tree_.Z[:, 0] < ours.tree_.Z[:, 1]).all()


def test_the_estimator_has_the_defaults_of_scikit_learn_but_names_no_metric():
    theirs = sklearn.cluster.AgglomerativeClustering().get_params()
    assert AgglomerativeClustering().get_params().items() >= (theirs | {"metric": None}).items()


def test_the_estimator_works_in_a_pipeline_with_a_cache(tmp_path):
    frame = pd.DataFrame(X, columns=list("abcd")).rename(index="s{}".format)
    estimator = AgglomerativeClustering(5, linkage="single", memory=str(tmp_path))
    labels = make_pipeline(StandardScaler().set_output(transform="pandas"), estimator).fit_predict(frame)
    expected = sklearn.cluster.AgglomerativeClustering(5, linkage="single").fit(StandardScaler().fit_transform(X))
    np.testing.assert_array_equal(labels, expected.labels_)
    assert list(estimator.tree_.labels) == list(frame.index)
    assert list(estimator.feature_names_in_) == list("abcd")
    assert list(tmp_path.rglob("output.pkl"))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"compute_full_tree": "yes"}, "compute_full_tree must be"),
        ({"compute_distances": "no"}, "compute_distances must be"),
        ({"n_clusters": None, "distance_threshold": 1, "compute_full_tree": False}, "must be True if"),
        ({"n_clusters": 81}, "from 1 to n_samples=80"),
        ({"n_clusters": 0}, "from 1 to"),
        ({"distance_threshold": 1}, "Exactly one"),
        ({"n_clusters": None, "distance_threshold": np.nan}, "must be a number"),
        ({"metric": "cosine"}, "Euclidean"),
    ],
)
def test_the_estimator_refuses_what_it_cannot_do(parameters, message):
    with pytest.raises(ValueError, match=message):
        AgglomerativeClustering(**parameters).fit(X)
