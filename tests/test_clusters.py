"""`clusters` gives the cut of `hclust`, on every route."""

import numpy as np
import pandas as pd
import pytest
from naive import SHAPES
from numpy.testing import assert_array_equal
from routes import as_if_large

import fasthclust as fh
from fasthclust import _core
from fasthclust._distances import as_source

METHODS = ("single", "complete", "average", "mcquitty", "ward.D2")


def table(kind):
    rng = np.random.default_rng(31)
    if kind == "tied":
        return rng.normal(size=(2200, 2)).round(2)
    x = SHAPES["blobs"](rng, *{"small": (40, 3), "wide": (9100, 24), "other": (900, 5)}[kind])
    x[:15] = x[15:30]
    return x


def heights_to_try(tree):
    """Between merges, and exactly at them."""
    at = tree.height[[0, len(tree) // 20, len(tree) // 2, -3]]
    return [-1, *at, *(at * 1.001), np.inf]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("kind", "metric"), [("small", None), ("tied", None), ("other", "manhattan"), ("other", "canberra")]
)
def test_clusters_are_the_cut_of_the_tree(kind, metric, method):
    x = table(kind)
    tree = fh.hclust(x, method, metric)
    for h in heights_to_try(tree):
        assert_array_equal(fh.clusters(x, method, metric, h=h), tree.cut(h=h))
    for k in (1, 5, len(x) // 2, len(x) - 3, len(x)):
        assert_array_equal(fh.clusters(x, method, metric, k=k), tree.cut(k=k))


@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_near_duplicates_among_many_features(method):
    x = table("wide")
    tree = fh.hclust(x, method, "cosine")
    h = tree.height[400]
    assert_array_equal(fh.clusters(x, method, "cosine", h=h), tree.cut(h=h))


@pytest.mark.parametrize("method", ["single", "complete", "average", "weighted", "ward"])
@pytest.mark.parametrize("kind", ["tied", "other"])
def test_a_large_input_is_cut_as_its_whole_tree_is(kind, method):
    x = table(kind)
    tree = fh.Tree(as_if_large(x, method, r_ties=True))
    with as_source(x) as native:
        for h in tree.height[[30, 300, -9]] * 1.001:
            assert_array_equal(_core.clusters(native, method, len(x), h, 2, None, 0), tree.cut(h=h))


def test_inversions_allow_a_number_of_clusters_but_no_height():
    x = table("tied")
    assert_array_equal(fh.clusters(x, "centroid", k=700), fh.hclust(x, "centroid").cut(k=700))
    with pytest.raises(ValueError, match="no height cuts it"):
        fh.clusters(x, "centroid", h=0.1)


def test_labels_and_scales_are_kept():
    frame = pd.DataFrame(1e200 * table("small").T, columns=[f"s{i}" for i in range(40)])
    expected = fh.hclust(frame, "ward.D2", of="columns").cut(h=3e200)
    pd.testing.assert_series_equal(fh.clusters(frame, "ward.D2", of="columns", h=3e200), expected)
    d = fh.dist(frame, of="columns")
    pd.testing.assert_series_equal(fh.clusters(d, "ward.D2", h=3e200), expected)


@pytest.mark.parametrize("more", [{"members": 100.0 ** (np.arange(40) % 3)}, {"connectivity": "adjacent"}])
def test_members_and_connectivity_mean_what_they_do_in_hclust(more):
    frame = pd.DataFrame(table("small"))
    tree = fh.hclust(frame, "average", **more)
    assert not np.array_equal(tree.height, fh.hclust(frame, "average").height)
    for cut in ({"k": 12}, *({"h": h} for h in tree.height)):
        pd.testing.assert_series_equal(fh.clusters(frame, "average", **more, **cut), tree.cut(**cut))


@pytest.mark.parametrize("metric", [None, max])
@pytest.mark.parametrize("name", ["connectivity", "members", "engine", "optimal_ordering"])
def test_explain_says_what_it_does_not_cover(name, metric):
    with pytest.raises(ValueError, match=f"explain does not cover {name}="):
        fh.explain(table("small"), "average", metric, **{name: True})


def test_explain_takes_the_text_that_a_metric_function_would():
    assert fh.explain(np.array([["a"], ["b"]]), "average", max, connectivity=None).strategy == "small square"


@pytest.mark.parametrize("cut", [{}, {"k": 2, "h": 1}, {"k": 0}, {"k": 2.5}, {"k": 41}, {"k": [2, 3]}, {"h": np.nan}])
def test_a_cut_that_means_nothing_is_refused(cut):
    with pytest.raises(ValueError, match=r"k|h must"):
        fh.clusters(table("small"), **cut)


@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_rows_in_proportion_are_at_no_angle(method):
    x = np.random.default_rng(32).random((1700, 3))
    x = np.vstack([x, 3 * x])
    assert fh.explain(x, method, "cosine", function="hclust").index
    tree = fh.hclust(x, method, "cosine")
    assert tree.cut(h=0).max() == 1700
    for h in (0, *tree.height[1750::400]):
        assert_array_equal(fh.clusters(x, method, "cosine", h=h), tree.cut(h=h))
