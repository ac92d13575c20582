"""The numbers and labels of pandas, polars and Arrow data frames."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._input.arrays import NARROW, as_floats
from fasthclust._input.kinds import is_arrow, is_categorical, is_pandas
from fasthclust._input.labels import Labels, name_some

_SMALL = 10_000  # cells
# What pandas and polars call the first column of a text file whose rows have names, and pandas an index in Parquet.
_ROW_NAMES = ("Unnamed: 0", "")
_STORED_INDEX = re.compile(r"__index_level_\d+__")


def open_frame(data: Any, label_column: Any = None) -> tuple[Any, Labels]:
    """A pandas frame or else a narwhals view, without the columns that label its rows; and those labels."""
    frame, labels = data, None
    if not is_pandas(data, "DataFrame"):
        frame, labels = _without_stored_index(data, label_column)
    if label_column is not None and label_column not in frame.columns:
        raise ValueError(f"label_column={label_column!r} is not among the columns {name_some(frame.columns)}.")
    if frame is data:
        frame = frame if label_column is None else frame.set_index(label_column)
        return frame, frame.index
    return (frame, labels) if label_column is None else (frame.drop(label_column), frame[label_column].to_list())


def columns_of(frame: Any) -> list[Any]:
    """The columns of an opened frame, each as its own library holds it."""
    if is_pandas(frame, "DataFrame"):
        return [column for _, column in frame.items()]
    return [column.to_native() for column in frame.iter_columns()]


def read_frame(data: Any, label_column: Any, sparse: bool) -> tuple[NDArray[Any], Labels, Labels]:
    """The numbers of a frame, its row labels and its column labels. With `sparse`, sparse columns may stay so."""
    frame, labels = open_frame(data, label_column)
    if len(frame.columns) > 1 and isinstance(first := frame.columns[0], str) and first in _ROW_NAMES:
        raise ValueError(
            f"Column {first!r} holds the row names of a file, and is no feature. Drop it, or pass "
            f"label_column={first!r} to dist or hclust."
        )
    if sparse and is_pandas(frame, "DataFrame") and _is_sparse_table(frame):
        return frame.sparse.to_coo(), labels, frame.columns
    values = _read_pandas(frame) if is_pandas(frame, "DataFrame") else _read_narwhals(frame)
    return values, labels, frame.columns


def _without_stored_index(data: Any, label_column: Any) -> tuple[Any, Labels]:
    """pandas writes its index to Arrow and Parquet as further columns or, if it is evenly spaced, as a note."""
    import narwhals

    index = []
    if is_arrow(data, "Table", "RecordBatch", "RecordBatchReader"):
        import pyarrow

        data = pyarrow.table(data)
        index = (data.schema.pandas_metadata or {}).get("index_columns", [])
    frame = narwhals.from_native(data)
    frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    names = [name for name in frame.columns if name in index or _STORED_INDEX.fullmatch(name)]
    if label_column is not None:
        return frame.drop([name for name in names if name != label_column]), None
    if names:
        return frame.drop(names), frame[names[0]].to_list() if len(names) == 1 else frame.select(names).rows()
    for note in index:
        if isinstance(note, dict) and (note["name"], note["start"], note["step"]) != (None, 0, 1):
            labels = range(note["start"], note["stop"], note["step"])
            return frame, list(labels) if len(labels) == len(frame) else None
    return frame, None


def _is_sparse_table(frame: Any) -> bool:
    """Whether a large frame leaves out its zeros. A square one may be a matrix of distances, in which they count."""
    rows, columns = frame.shape
    if rows == columns or rows * columns <= _SMALL:
        return False
    dtypes = frame.dtypes.tolist()
    return all(is_pandas(dtype, "SparseDtype") and dtype.kind in "biuf" and dtype.fill_value == 0 for dtype in dtypes)


def _read_pandas(frame: Any) -> NDArray[Any]:
    # Asking for the types takes longer than converting a small frame. Only plain columns convert without a copy.
    if len(frame.index) * len(frame.columns) <= _SMALL:
        values: NDArray[Any] = frame.to_numpy()
        if values.dtype == np.float64 and np.may_share_memory(values, frame.to_numpy()):
            return as_floats(values)
    dtypes = set(frame.dtypes.tolist())
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
        kept = dtypes.pop() if len(dtypes) == 1 and dtypes <= NARROW else np.float64
        return as_floats(frame.to_numpy(dtype=kept), narrow=True)
    values = np.empty(frame.shape, order="F")
    refused = []
    for position, (name, column) in enumerate(frame.items()):
        if is_categorical(column):
            refused.append(name)
        elif column.dtype.kind in "biuf":
            values[:, position] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        elif column.dtype.kind == "c":
            values[:, position] = as_floats(column, f"Column {name!r}")
        else:
            try:
                values[:, position] = as_floats(column)
            except (TypeError, ValueError):
                refused.append(name)
    _refuse_columns(refused)
    return values


def _read_narwhals(frame: Any) -> NDArray[Any]:
    import narwhals

    schema = frame.schema
    kinds = {type(dtype) for dtype in schema.values()}
    if len(kinds) == 1 and kinds <= {narwhals.Float64, narwhals.Int64, narwhals.Float32}:
        return as_floats(frame.to_numpy())
    others = [name for name, dtype in schema.items() if not (dtype.is_numeric() or dtype == narwhals.Boolean)]
    _refuse_columns([name for name in others if frame[name].null_count() < len(frame)])
    values = np.full(frame.shape, np.nan, order="F")
    for position, column in enumerate(frame.iter_columns()):
        if column.name not in others:
            values[:, position] = as_floats(column.to_numpy())
    return values


def _refuse_columns(names: list[Any]) -> None:
    if names:
        subject = f"Column {name_some(names)} does" if len(names) == 1 else f"Columns {name_some(names)} do"
        raise ValueError(
            f"{subject} not hold numbers, but text, categories or dates. Drop or convert what is not a number. "
            f"Or, with dist or hclust, pass label_column={names[0]!r} if that column labels the rows, and "
            'metric="gower" to measure mixed columns.'
        )
