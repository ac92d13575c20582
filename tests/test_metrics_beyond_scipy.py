"""Gower's distance and bicor against R's recorded answers, and haversine and nan_euclidean against scikit-learn."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import haversine_distances, nan_euclidean_distances

import fasthclust as fh

R = json.loads((Path(__file__).parent / "reference" / "metrics.json").read_text())
GRADES = ["0", "I", "II", "III", "IV"]


def in_pandas(columns):
    return pd.DataFrame(columns).astype({"site": "category", "grade": pd.CategoricalDtype(GRADES, ordered=True)})


FRAMES = {
    "pandas": in_pandas,
    "nullable": lambda columns: in_pandas(columns).astype({"site": "string"}).convert_dtypes(),
    "polars": lambda columns: pl.DataFrame(columns, schema_overrides={"grade": pl.Enum(GRADES)}, strict=False),
    "Arrow": lambda columns: pa.table(in_pandas(columns)),
}


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("case", R["gower"])
def test_gower_has_the_bits_of_daisy(case, frame):
    recorded = R["gower"][case]
    table = FRAMES[frame](recorded["table"])
    assert_array_equal(fh.dist(table, "gower").values, recorded["plain"])
    assert_array_equal(fh.pdist(table, "gower", w=R["weights"]), recorded["weighted"])
    assert_array_equal(fh.linkage(table, "average", "gower"), hierarchy.linkage(recorded["plain"], "average"))


def test_a_tree_measures_its_mixed_table_again():
    table = in_pandas(R["gower"]["gappy"]["table"])
    tree, distances = fh.hclust(table, "average", "gower"), fh.dist(table, "gower")
    assert tree.cophenetic_correlation(table) == pytest.approx(tree.cophenetic_correlation(distances))


def test_gower_measures_dates_and_arrays_by_their_range_and_numbered_categories_by_equality():
    days = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05"])
    assert fh.dist(pd.Series(days), "gower").values.tolist() == [0.25, 1, 0.75]
    assert fh.dist([[0, 1, 4]], "gower", of="columns").values.tolist() == [0.25, 1, 0.75]
    assert fh.dist(pd.Series([0, 1, 4], dtype="category"), "gower").values.tolist() == [1, 1, 1]
    flags = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0]], dtype=bool)
    assert_array_equal(fh.pdist(flags, "gower"), fh.pdist(flags, "jaccard"))


def test_gower_refuses_scaling_and_a_pair_with_nothing_to_compare():
    with pytest.raises(ValueError, match="scale="):
        fh.dist([[1], [2]], "gower", scale=True)
    with pytest.raises(ValueError, match="rows 0 and 1"):
        fh.hclust(pd.DataFrame({"mutated": [False, False, True]}), metric="gower")


def test_resampling_does_not_read_the_flags_of_gower_as_numbers():
    with pytest.raises(ValueError, match="flags"):
        fh.bootstrap(np.random.default_rng(0).random((6, 20)) < 0.5, metric="gower")


@pytest.mark.parametrize("factor", [1, 1e300, 1e-300])
@pytest.mark.parametrize("case", R["bicor"])
def test_bicor_is_that_of_wgcna(case, factor):
    table = np.array(R["bicor"][case]["table"], dtype=float) * factor
    assert_allclose(fh.dist(table, "bicor").values, R["bicor"][case]["distances"], atol=1e-14)


def test_bicor_of_a_wide_table_with_a_gap_measures_every_pair_on_its_own():
    x = np.random.default_rng(0).standard_t(2, size=(5, 600))
    x[0, 0] = np.nan
    square = fh.dist(x, "bicor").square()
    assert_allclose(square[0], squareform(fh.pdist(x[:, 1:], "bicor"))[0], atol=1e-14)
    assert_allclose(square[1:, 1:], squareform(fh.pdist(x[1:], "bicor")), atol=1e-14)


def test_bicor_names_a_constant_row():
    with pytest.raises(ValueError, match="bicor is undefined for 1 constant row: 1"):
        fh.hclust([[1, 2, 4, 5], [2, 2, 2, 2], [3, 1, 2, 9]], metric="bicor")


@pytest.mark.parametrize(("centre", "spread"), [(0, [np.pi / 2, 2 * np.pi]), ([0.9, 3.1], 1e-8)])
def test_haversine_is_that_of_scikit_learn(centre, spread):
    places = centre + np.random.default_rng(0).uniform(-1, 1, size=(150, 2)) * spread
    places[1] = places[0]
    expected = squareform(haversine_distances(places), checks=False)
    assert_allclose(fh.pdist(places, "haversine"), expected, rtol=1e-12)
    assert_allclose(fh.linkage(places, "average", "haversine"), hierarchy.linkage(expected, "average"), rtol=1e-10)


def test_haversine_reaches_the_antipode_and_refuses_what_are_not_two_angles():
    assert_allclose(fh.pdist([[0.3, 0], [-0.3, np.pi]], "haversine"), np.pi, rtol=1e-7)
    for places, message in [([[52, 13], [48, 2]], "radians"), ([[0, 1, 0], [1, 0, 1]], "two features")]:
        with pytest.raises(ValueError, match=message):
            fh.pdist(places, "haversine")
    with pytest.raises(ValueError, match="missing values"):
        fh.dist([[0, np.nan], [1, 1], [1, 0]], "haversine")


def test_nan_euclidean_is_that_of_scikit_learn():
    random = np.random.default_rng(0)
    x = np.where(random.random((40, 9)) < 0.15, np.nan, random.normal(size=(40, 9)))
    expected = squareform(nan_euclidean_distances(x), checks=False)
    assert_allclose(fh.pdist(x, "nan_euclidean"), expected, rtol=1e-12)
    assert_allclose(fh.linkage(x, "complete", "nan_euclidean"), hierarchy.linkage(expected, "complete"), rtol=1e-12)
    assert np.isnan(fh.pdist([[1, np.nan], [np.nan, 2]], "nan_euclidean")).all()
