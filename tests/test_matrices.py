"""Square matrices: told from tables of observations, and read however they are filled, labelled and laid out."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance

import fasthclust as fh

X = np.random.default_rng(0).normal(size=(9, 20))
CONDENSED = distance.pdist(X)
D = distance.squareform(CONDENSED)
BELOW = np.tri(9, k=-1, dtype=bool)
NAMES = list("abcdefghi")

TRIANGLES = {
    "lower": np.tril(D),
    "upper": np.triu(D),
    "lower with blanks": np.where(BELOW.T, np.nan, D),
    "upper with blanks": np.where(BELOW, np.nan, D),
    "blank diagonal": np.where(BELOW, D, np.nan),
}
OTHERS = {
    "measured twice": D * np.random.default_rng(1).uniform(0.9, 1.1, D.shape),
    "a gap": np.where(np.arange(81).reshape(9, 9) == 21, np.nan, D),
    "correlations": np.corrcoef(X),
    "covariances": np.cov(X),
    "negated": -D,
    "identity measured twice": 100 - D * np.random.default_rng(1).uniform(0.9, 1.1, D.shape),
    "half of the similarities": np.where(BELOW.T, np.nan, np.corrcoef(X)),
    "rows in another order": pd.DataFrame(D, NAMES, NAMES).iloc[::-1],
    "as R prints it": np.where(BELOW, D, np.nan)[1:, :-1],
    "upper without its diagonal": np.triu(D)[:-1, 1:],
    "lower similarities": np.tril(np.corrcoef(X)),
    "1 minus lower similarities": 1 - np.tril(np.corrcoef(X)),
    "a pair measured once": np.where(np.arange(81).reshape(9, 9) == 21, 0, D),
    "whole percentages": (100 - D).round().astype(np.uint8),
}


@pytest.mark.parametrize("kind", TRIANGLES | OTHERS)
def test_a_matrix_of_pairs_is_no_table_until_a_metric_is_named(kind):
    square = (TRIANGLES | OTHERS)[kind]
    for function in (fh.hclust, fh.dist, fh.diana, fh.mds, fh.gap_statistic):
        with pytest.raises(ValueError, match=r'looks like.*metric="euclidean"'):
            function(square)


@pytest.mark.parametrize("kind", ["measured twice", "correlations", "whole percentages"])
def test_the_rows_of_a_matrix_are_observations_on_request_and_for_linkage(kind):
    expected = distance.pdist(OTHERS[kind])
    assert_array_equal(fh.dist(OTHERS[kind], "euclidean").values, expected)
    assert_array_equal(fh.linkage(OTHERS[kind]), hierarchy.linkage(expected))


@pytest.mark.parametrize("size", [5, 12, 300])
def test_square_tables_of_observations_pass(size):
    random = np.random.default_rng(0)
    for _ in range(5):
        shape = size, size
        counts = random.poisson(random.lognormal(3, 1, (size, 1)), shape)
        for x in (random.normal(size=shape), random.normal(1000, size=shape), random.random(shape) < 0.4, counts):
            assert fh.dist(x).n_observations == size


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("kind", TRIANGLES)
def test_one_triangle_is_read(kind, order):
    square = np.array(TRIANGLES[kind], order=order)
    assert_array_equal(fh.dist(square, "precomputed").values, CONDENSED)
    assert_array_equal(fh.linkage(square, "average", "precomputed"), hierarchy.linkage(CONDENSED, "average"))


def test_the_upper_triangle_counts_in_any_layout():
    random = np.random.default_rng(0)
    square = distance.squareform(distance.pdist(random.poisson(2, (300, 9)))) * (
        1 + 1e-15 * random.normal(size=(300, 300))
    )
    for data in (square, np.asfortranarray(square), np.repeat(square, 2, axis=1)[:, ::2], pd.DataFrame(square)):
        assert_array_equal(fh.dist(data, "precomputed").values, distance.squareform(square, checks=False))


@pytest.mark.parametrize(
    ("kind", "advice", "follow"),
    [
        ("measured twice", r"\(D \+ D.T\) / 2", lambda D: (D + D.T) / 2),
        ("a gap", r"np.fmin\(D, D.T\)", lambda D: np.fmin(D, D.T)),
        ("correlations", "pass 1 - r", lambda r: 1 - r),
        ("half of the similarities", "pass 1 - r", lambda r: 1 - r),
        ("whole percentages", "pass 100 - r", lambda r: 100 - r),
    ],
)
def test_the_advice_works_when_followed(kind, advice, follow):
    with pytest.raises(ValueError, match=advice):
        fh.hclust(OTHERS[kind], metric="precomputed")
    assert fh.hclust(follow(OTHERS[kind]), metric="precomputed").height.min() > 0


@pytest.mark.parametrize(
    ("kind", "advice", "expected"),
    [
        ("as R prints it", "D.T[np.triu_indices(len(D))]", CONDENSED),
        ("upper without its diagonal", "D[np.triu_indices(len(D))]", CONDENSED),
        ("lower similarities", "np.tril(1 - r)", distance.pdist(X, "correlation")),
        ("1 minus lower similarities", "np.tril(D)", distance.pdist(X, "correlation")),
        ("a pair measured once", "np.fmax(D, D.T)", CONDENSED),
    ],
)
def test_the_advice_on_blanks_gives_the_true_distances(kind, advice, expected):
    with pytest.raises(ValueError, match=re.escape(advice)):
        fh.hclust(OTHERS[kind], metric="precomputed")
    mended = eval(advice, {"np": np, "D": OTHERS[kind], "r": OTHERS[kind]})
    assert_allclose(fh.dist(mended, "precomputed").values, expected)


@pytest.mark.parametrize(
    "function", [fh.linkage, fh.hclust, fh.pdist, fh.dist, fh.diana, fh.mds, fh.explain, fh.gap_statistic]
)
def test_a_tree_is_no_table(function):
    with pytest.raises(TypeError, match="tree already"):
        function(fh.hclust(X))


def test_columns_in_another_order_are_matched_by_label():
    frame = pd.DataFrame(D, NAMES, NAMES)[NAMES[::-1]]
    assert_array_equal(fh.dist(frame, "precomputed").values, CONDENSED)
    by_columns = fh.dist(frame, "precomputed", of="columns")
    assert list(by_columns.labels) == NAMES[::-1]
    assert_array_equal(by_columns.square(), D[::-1, ::-1])


def test_numbers_name_the_rows_of_a_file_and_text_its_columns():
    frame = pd.read_csv(io.StringIO("id,103,101,102\n101,6,0,2\n102,7,2,0\n103,0,6,7\n"), index_col=0)
    distances = fh.dist(frame, "precomputed")
    assert (list(distances.labels), distances.values.tolist()) == ([101, 102, 103], [2, 6, 7])
    assert list(fh.hclust(frame, metric="precomputed", of="columns").labels) == ["103", "101", "102"]


def test_the_distance_matrix_of_scikit_bio_needs_no_metric():
    matrix = pytest.importorskip("skbio").DistanceMatrix(D, NAMES)
    assert_array_equal(fh.linkage(matrix, "average"), hierarchy.linkage(CONDENSED, "average"))
    assert list(fh.hclust(matrix).labels) == list(fh.dist(matrix).labels) == NAMES


@pytest.mark.parametrize("size", [2, 256, 600])
def test_the_square_of_distances_is_that_of_scipy(size):
    values = np.random.default_rng(0).random(size * (size - 1) // 2, dtype=np.float32)
    assert_array_equal(fh.Distances(values).square(), distance.squareform(values), strict=True)


def test_distances_keep_their_labels_when_wrapped_again():
    assert fh.Distances(fh.Distances(CONDENSED, NAMES)).labels == NAMES


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fh.hclust(CONDENSED, of="samples"), "of must be"),
        (lambda: fh.hclust(fh.dist(X), of="columns"), "applies to a table"),
        (lambda: fh.mds(CONDENSED, of="columns"), "applies to a table"),
        (lambda: fh.clusters(fh.hclust(X), k=2), "tree already"),
        (lambda: fh.dist(D, "precomputed", of=1), "of must be"),
        (lambda: fh.hclust(fh.dist(X), label_column="gene"), "label_column"),
        (lambda: fh.hclust(fh.dist(X), scale=True), "scale"),
        (lambda: fh.hclust(X, thraeds=None), "thraeds"),
        (lambda: fh.Distances(CONDENSED, pd.DataFrame(D)), "not a DataFrame"),
        (lambda: fh.Distances(CONDENSED, D), "shape"),
        (lambda: fh.Distances(CONDENSED, metric=len), "name"),
    ],
)
def test_an_argument_that_would_be_ignored_or_misread_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
