"""Joining metadata to observations."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fasthclust._input import join_variable, join_variables

LABELS = ["a", "b", "c"]
SHEET = {"sample": ["c", "x", "a", "b"], "dose": [3, 9, 1, 2]}


@pytest.mark.parametrize(
    "metadata",
    [
        pd.Series(SHEET["dose"], index=SHEET["sample"]),
        dict(zip(SHEET["sample"], SHEET["dose"], strict=True)),
        pd.DataFrame(SHEET).set_index("sample"),
        pd.DataFrame(SHEET),
        pl.DataFrame(SHEET),
        {"dose": pd.Series(SHEET["dose"], index=SHEET["sample"])},
        [1, 2, 3],
        pl.Series([1, 2, 3]),
        pl.DataFrame({"dose": [1, 2, 3]}),
    ],
)
def test_metadata_is_joined_by_label_or_else_in_input_order(metadata):
    (variable,) = join_variables(metadata, LABELS, 3, "sheet")
    assert variable.values.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("metadata", "labels", "message"),
    [
        ({"a": 1, "c": 3}, LABELS, "lacks 'b'"),
        (pd.Series([1, 2, 3]), LABELS, "lacks 'a', 'b', 'c'"),
        (pl.DataFrame({"sample": ["a", "B", "c"], "dose": [1, 2, 3]}), LABELS, "lacks 'b'"),
        (pd.Series([1, 2, 3, 4], index=list("abcc")), LABELS, "duplicate labels: 'c'"),
        ({"a": 1, "b": 2}, ["a", "b", "a"], "duplicate labels: 'a'"),
        (pd.Series([1, 2, 3], index=LABELS), None, "observations have none"),
        (pd.Series([1, 2, 3], index=[2, 0, 1]), None, "observations have none"),
        (pd.Series([1, 2, 3, 4]), None, "observations have none"),
        ([1, 2], LABELS, "2 values, but there are 3"),
        (np.ones((3, 2)), LABELS, "shape"),
    ],
)
def test_a_join_that_would_be_a_guess_is_refused(metadata, labels, message):
    with pytest.raises(ValueError, match=message):
        join_variables(metadata, labels, 3, "sheet")


def test_a_series_on_the_very_index_of_the_observations_may_repeat_labels():
    index = pd.Index(["a", "b", "a"])
    assert join_variable(pd.Series([1, 2, 3], index=index), index, 3, "dose").values.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("metadata", "kind"),
    [
        (["u", None, "v"], "O"),
        ([1, None, 2], "f"),
        (pd.array([1, None, 2], dtype="Int64"), "f"),
        (pd.Categorical(["u", None, "v"]), "O"),
        (np.ma.array([1, 5, 2], mask=[0, 1, 0]), "f"),
        (pl.Series(["u", None, "v"]), "O"),
        ([datetime.date(2020, 1, 1), None, datetime.date(2021, 1, 1)], "M"),
        (pd.Series(pd.to_datetime(["2020-01-01", None, "2021-01-01"], utc=True)), "M"),
    ],
)
def test_variables_keep_their_kind_and_mark_what_is_missing(metadata, kind):
    variable = join_variable(metadata, None, 3, "metadata")
    assert variable.values.dtype.kind == kind
    assert variable.missing.tolist() == [False, True, False]


@pytest.mark.parametrize(
    "metadata",
    [pd.Categorical(["lo", "hi"], ["lo", "mid", "hi"]), pl.Series(["lo", "hi"], dtype=pl.Enum(["lo", "mid", "hi"]))],
)
def test_categories_keep_their_declared_order(metadata):
    assert join_variable(metadata, None, 2, "grade").categories == ["lo", "mid", "hi"]


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("labels", [[101, 102, 103], ["101", "102", "103"]])
def test_a_sheet_is_joined_by_a_column_of_numeric_ids(library, labels):
    sheet = library.DataFrame({"age": [60, 101, 70], "id": [103, 101, 102]})
    (age,) = join_variables(sheet, labels, 3, "samples")
    assert age.values.tolist() == [101, 70, 60]


def test_a_column_that_could_be_ids_or_a_run_order_is_refused():
    with pytest.raises(ValueError, match="'run' could be either the labels or a variable"):
        join_variables(pl.DataFrame({"run": [3, 1, 2], "age": [5, 5, 6]}), [1, 2, 3], 3, "samples")
