"""One column of any kind: numbers, flags, text, categories or dates."""

from __future__ import annotations

import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input.arrays import is_missing
from fasthclust._input.kinds import is_arrow, is_categorical, is_collection, is_frame, is_pandas


class Variable(NamedTuple):
    """One value for each observation, in the observations' order.

    The dtype of `values` is bool, integer, float or datetime64 where they allow it, and otherwise object. Times are
    those of the local clock. `categories` lists the levels in their declared order if the source was of a categorical
    type, and `is_ordered` says whether that order is a ranking.
    """

    name: Any
    values: NDArray[Any]
    missing: NDArray[np.bool_]
    categories: list[Any] | None = None
    is_ordered: bool = False


def read_variable(data: Any, what: str) -> Variable:
    """A Series, an Arrow array, a NumPy array or a sequence. `what` is the name of the argument, for errors."""
    values = _values_of(data, what)
    if values.ndim != 1:
        raise ValueError(f"{what} must hold one value for each observation, but has shape {values.shape}.")
    if values.dtype.kind in "SUT":
        values = values.astype(object)
    if values.dtype.kind == "O" and any(isinstance(value, list | np.ndarray) for value in values):
        raise ValueError(f"{what} must hold one value for each observation, but holds lists of them.")
    missing = is_missing(values)
    values = _narrow(values, missing) if values.dtype.kind == "O" else values
    return Variable(getattr(data, "name", None), values, missing, *_levels(data))


def _values_of(data: Any, what: str) -> NDArray[Any]:
    if is_pandas(data, "Series", "Index", "Categorical"):
        return np.asarray(data)
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.array(None), data.data)
    if isinstance(data, np.ndarray):
        return data
    if not is_collection(data) or isinstance(data, set | frozenset) or is_frame(data):
        raise TypeError(f"{what} must hold one value for each observation, and cannot be a {type(data).__name__}.")
    # Arrow and polars lose time zones, and the nulls among categories, on the way to NumPy.
    items = data.to_pylist() if is_arrow(data, "Array", "ChunkedArray") else data
    return np.fromiter(items, dtype=object, count=len(data))


def _levels(data: Any) -> tuple[list[Any] | None, bool]:
    """The declared categories, and whether they are ordered."""
    if not is_categorical(data):
        return None, False
    if is_pandas(data, "Series", "Index", "Categorical") and hasattr(data.dtype, "categories"):
        return data.dtype.categories.tolist(), bool(data.dtype.ordered)
    if is_pandas(data, "Series", "Index") or is_arrow(data, "Array", "ChunkedArray"):
        import pyarrow

        encoded = pyarrow.table({"column": data})["column"].combine_chunks()
        return encoded.dictionary.to_pylist(), encoded.type.ordered
    # Of the two such types of polars, only Enum declares its categories.
    return (data.dtype.categories.to_list(), True) if type(data.dtype).__name__ == "Enum" else (None, False)


def _narrow(objects: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    """Objects that are all numbers, or all dates, as an array of that type."""
    types = set(map(type, objects[~missing]))
    filled = np.where(missing, np.array(None), objects)
    if types and all(issubclass(kind, datetime.date | np.datetime64) for kind in types):
        clock = [time.replace(tzinfo=None) if isinstance(time, datetime.datetime) else time for time in filled]
        return np.array(clock, dtype="datetime64[us]")
    if types and all(issubclass(kind, int | float | np.integer | np.floating | np.bool_) for kind in types):
        if not missing.any():
            return np.array(objects.tolist())
        if not types <= {bool, np.bool_}:
            return filled.astype(np.float64)
    return filled
