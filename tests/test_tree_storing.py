import datetime
import json

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal
from tree_samples import random_linkage

import fasthclust as fh

LABELS = {
    "none": None,
    "text": ["007", "NA", "Zoë"],
    "numbers": [30, 10, 20],
    "mixed": [1, "1", (2.5, None)],
    "dates": [datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3), -np.inf],
    "index": pd.Index(["a", "b", "a"], name="gene"),
    "range": pd.RangeIndex(10, 4, -2),
    "levels": pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["mouse", "day"]),
    "times": pd.date_range("2024-03-30", periods=3, tz="Europe/Oslo"),
    "periods": pd.period_range("2024-01", periods=3, freq="M"),
    "bins": pd.interval_range(0, 3),
    "categories": pd.CategoricalIndex(["b", "a", "b"], ["b", "c", "a"], ordered=True),
    "gaps": pd.Index([1, None, 3], dtype="Int64"),
}


def through_json(fields, _):
    return json.loads(json.dumps(fields, allow_nan=False))


def through_anndata(fields, folder):
    anndata.AnnData(uns={"tree": fields}).write_h5ad(folder / "data.h5ad")
    return anndata.read_h5ad(folder / "data.h5ad").uns["tree"]


each_trip = pytest.mark.parametrize("trip", [through_json, through_anndata])


@each_trip
@pytest.mark.parametrize("kind", LABELS)
def test_labels_come_back_as_they_were(tmp_path, trip, kind):
    tree = fh.Tree(random_linkage(0, 3), LABELS[kind])
    copy = fh.Tree.from_dict(trip(tree.to_dict(), tmp_path))
    assert_array_equal(copy.Z, tree.Z)
    assert (copy.method, copy.metric, copy.options) == (None, None, {})
    if isinstance(tree.labels, pd.Index):
        pd.testing.assert_index_equal(copy.labels, tree.labels, exact=True)
    else:
        assert repr(copy.labels) == repr(tree.labels)


@each_trip
@pytest.mark.parametrize("weights", [np.arange(1.0, 4), {2: 3, 1: 2, 0: 1}, pd.Series([3, 2, 1], [2, 1, 0])])
def test_a_stored_tree_measures_a_table_as_the_original_does(tmp_path, trip, weights):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    tree = fh.hclust(table, "centroid", "minkowski", scale=True, p=np.float32(3), w=weights)
    copy = fh.Tree.from_dict(trip(tree.to_dict(), tmp_path))
    assert (copy.method, copy.metric) == ("centroid", "minkowski")
    assert_equal(
        dict(copy.options, w=pd.Series(copy.options["w"]).to_dict()), dict(tree.options, w=pd.Series(weights).to_dict())
    )
    assert copy.cophenetic_correlation(table) == tree.cophenetic_correlation(table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "version 2"),
        ({"labels": ["a"]}, "1 labels"),
        ({"linkage": [[0, 0, 1, 2]]}, "Row 0"),
        ({"options": '{"unknown": []}'}, "damaged"),
        ({"options": "[" * 100_000}, "damaged"),
        ({"method": ["average"]}, "method cannot be"),
    ],
)
def test_a_damaged_or_newer_dict_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        fh.Tree.from_dict(fh.Tree([[0, 1, 1, 2]]).to_dict() | change)


def test_what_cannot_be_stored_is_refused_and_not_changed():
    with pytest.raises(TypeError, match="type complex"):
        fh.Tree([[0, 1, 1, 2]], [1j, 2j]).to_dict()
    with pytest.raises(ValueError, match="lacks format_version"):
        fh.Tree.from_dict({"linkage": [[0, 1, 1, 2]]})
