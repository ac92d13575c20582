"""The numbers and labels of pandas, polars and Arrow data frames."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._input.arrays import as_floats
from fasthclust._input.kinds import is_pandas
from fasthclust._input.labels import Labels, name_some

_SMALL = 10_000  # cells


def eager_frame(data: Any) -> Any:
    """A narwhals view of a frame that is not from pandas."""
    import narwhals

    frame = narwhals.from_native(data)
    return frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame


def read_frame(data: Any, label_column: Any) -> tuple[NDArray[Any], Labels, Labels]:
    """The numbers of a frame, its row labels and its column labels."""
    frame = data if is_pandas(data, "DataFrame") else eager_frame(data)
    if label_column is not None and label_column not in frame.columns:
        raise ValueError(f"label_column={label_column!r} is not among the columns {name_some(frame.columns)}.")
    return _read_pandas(frame, label_column) if frame is data else _read_narwhals(frame, label_column)


def _read_pandas(frame: Any, label_column: Any) -> tuple[NDArray[Any], Labels, Labels]:
    if label_column is not None:
        frame = frame.set_index(label_column)
    # Asking for the types takes longer than converting a small frame on trial.
    if len(frame.index) * len(frame.columns) <= _SMALL and (values := frame.to_numpy()).dtype == np.float64:
        return as_floats(values), frame.index, frame.columns
    dtypes = frame.dtypes.tolist()
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(dtypes)):
        values = frame.to_numpy(dtype=np.float32 if set(dtypes) == {np.dtype(np.float32)} else np.float64)
        return as_floats(values), frame.index, frame.columns
    values = np.empty(frame.shape, order="F")
    refused = []
    for position, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "biuf":
            values[:, position] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        elif column.dtype.kind == "c":
            values[:, position] = as_floats(column, f"Column {name!r}")
        else:
            try:
                values[:, position] = as_floats(column)
            except (TypeError, ValueError):
                refused.append(name)
    _refuse_columns(refused)
    return values, frame.index, frame.columns


def _read_narwhals(frame: Any, label_column: Any) -> tuple[NDArray[Any], Labels, Labels]:
    import narwhals

    labels = None
    if label_column is not None:
        labels = frame[label_column].to_list()
        frame = frame.drop(label_column)
    schema = frame.schema
    if {type(dtype) for dtype in schema.values()} in ({narwhals.Float64}, {narwhals.Int64}):
        return as_floats(frame.to_numpy()), labels, frame.columns
    others = [name for name, dtype in schema.items() if not (dtype.is_numeric() or dtype == narwhals.Boolean)]
    _refuse_columns([name for name in others if frame[name].null_count() < len(frame)])
    values = np.full(frame.shape, np.nan, order="F")
    for position, column in enumerate(frame.iter_columns()):
        if column.name not in others:
            values[:, position] = as_floats(column.to_numpy())
    return values, labels, frame.columns


def _refuse_columns(names: list[Any]) -> None:
    if names:
        subject = f"Column {name_some(names)} does" if len(names) == 1 else f"Columns {name_some(names)} do"
        raise ValueError(
            f"{subject} not hold numbers. Drop or convert what is not a number, or pass "
            f"label_column={names[0]!r} if that column labels the rows."
        )
