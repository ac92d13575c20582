"""Joining metadata to observations."""

import datetime
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import parquet

import fasthclust as fh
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


def through_parquet(frame):
    return parquet.read_table(io.BytesIO(frame.to_parquet()))


IDS = [103, 101, 102]


@pytest.mark.parametrize("labels", [pd.RangeIndex(101, 104), pd.RangeIndex(101, 104, name="id"), ["101", "102", "103"]])
@pytest.mark.parametrize(
    "sheet",
    [
        pl.DataFrame({"id": IDS, "dose": [3, 1, 2]}),
        pl.DataFrame({"id": [*IDS, None], "dose": [3, 1, 2, 9]}),
        pd.DataFrame({"id": IDS, "dose": [3, 1, 2]}),
        pd.DataFrame({"id": IDS, "dose": [3, 1, 2]}).sort_values("dose"),
        pd.DataFrame({"dose": [3, 2, 1]}, pd.RangeIndex(103, 100, -1)),
        through_parquet(pd.DataFrame({"dose": [3, 2, 1]}, pd.RangeIndex(103, 100, -1))),
        through_parquet(pd.DataFrame({"dose": [3, 1, 2]}, IDS)),
        pa.record_batch({"id": IDS, "dose": [3, 1, 2]}),
    ],
)
def test_evenly_spaced_ids_are_labels(sheet, labels):
    (dose,) = join_variables(sheet, labels, 3, "sheet")
    assert dose.values.tolist() == [1, 2, 3]


def test_ids_from_zero_are_labels_if_they_have_a_name():
    (dose,) = join_variables(
        pl.DataFrame({"id": [2, 0, 1], "dose": [7, 5, 6]}), pd.RangeIndex(3, name="id"), 3, "sheet"
    )
    assert dose.values.tolist() == [5, 6, 7]


def test_a_filtered_sheet_is_joined_by_its_column_of_labels():
    (dose,) = join_variables(pd.DataFrame(SHEET).iloc[[3, 0, 2]], LABELS, 3, "sheet")
    assert dose.values.tolist() == [1, 2, 3]


def test_repeated_labels_are_joined_if_both_sides_list_them_alike():
    assert join_variable(pd.Series([1, 2, 3], list("abb")), list("abb"), 3, "dose").values.tolist() == [1, 2, 3]


def test_a_list_of_series_is_a_variable_each():
    columns = [pd.Series([3, 1, 2], list("cab"), name="dose"), pl.Series("sex", list("fmf"))]
    found = {variable.name: variable.values.tolist() for variable in join_variables(columns, LABELS, 3, "sheet")}
    assert found == {"dose": [1, 2, 3], "sex": list("fmf")}


LIBRARIES = {
    "pandas": lambda frame: frame,
    "Arrow": through_parquet,
    "Arrow-backed": lambda frame: through_parquet(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_pandas,
}


@pytest.mark.parametrize("library", LIBRARIES)
def test_nulls_stay_missing_and_times_stay_local_in_every_library(library):
    times = pd.to_datetime(["2024-01-08 08:00", None, "2024-01-08 23:00"])
    sheet = pd.DataFrame(
        {
            "site": pd.Categorical(["u", None, "v"]),
            "lane": pd.array([4, None, 5]),
            "time": times.tz_localize("Asia/Tokyo"),
        }
    )
    site, lane, time = join_variables(LIBRARIES[library](sheet), None, 3, "sheet")
    assert site.missing.tolist() == lane.missing.tolist() == time.missing.tolist() == [False, True, False]
    assert site.values.tolist() == ["u", None, "v"]
    assert_array_equal(time.values, times.to_numpy())


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("rows", [4, 4000])
def test_a_category_of_numbers_is_no_feature(library, rows):
    table = pd.DataFrame({"a": np.arange(rows) / 2, "b": 1.0, "batch": pd.Categorical(np.resize(["1", "2"], rows))})
    if library == "pandas":
        table["batch"] = table["batch"].cat.rename_categories(float)
    with pytest.raises(ValueError, match="'batch' does not hold numbers"):
        fh.dist(LIBRARIES[library](table))
    with pytest.raises(ValueError, match="categories"):
        fh.dist(table["batch"])


@pytest.mark.parametrize(
    "index", [[0, 3, 40], pd.Index([0, 3, 40], name="id"), LABELS, pd.RangeIndex(5, 8), [["a", "a", "b"], [1, 2, 1]]]
)
def test_the_index_in_a_parquet_file_labels_the_rows(index):
    table = pd.DataFrame({"x": [0.0, 1, 5], "y": [0.0, 0, 0]}, index)
    stored = through_parquet(table)
    for data in (stored, stored.to_batches()[0], stored.to_reader()):
        distances = fh.dist(data)
        assert (distances.labels, distances.values.tolist()) == (table.index.tolist(), [1, 5, 4])


def test_row_names_that_a_reader_took_for_a_column_are_no_feature():
    table = pd.DataFrame({"x": [0.0, 1, 5]}, [0, 3, 40])
    assert fh.dist(pl.read_parquet(io.BytesIO(table.to_parquet()))).labels == [0, 3, 40]
    for data in (pd.read_csv(io.StringIO(table.to_csv())), pl.read_csv(io.StringIO(table.to_csv()))):
        with pytest.raises(ValueError, match=f"label_column={data.columns[0]!r}"):
            fh.dist(data)
        assert fh.dist(data, label_column=data.columns[0]).values.tolist() == [1, 5, 4]
