"""Metadata about observations, joined to them by label where it has labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input.arrays import FloatArray, as_floats, is_missing
from fasthclust._input.frames import eager_frame
from fasthclust._input.kinds import is_frame, is_pandas
from fasthclust._input.labels import Labels, label_list, name_some, positions_of


class Variable(NamedTuple):
    """One value for each observation, in the observations' order.

    The dtype of `values` is bool, integer, float or datetime64 where they allow it, and otherwise object.
    `categories` lists the levels in their declared order if the source was of a categorical type.
    """

    name: Any
    values: NDArray[Any]
    missing: NDArray[np.bool_]
    categories: list[Any] | None = None


def join_variable(metadata: Any, labels: Labels, count: int, what: str) -> Variable:
    """A Series or a dict joined to `count` observations by label, or a plain sequence in input order.

    `what` is the name of the argument, for errors.
    """
    if isinstance(metadata, Mapping):
        return _join(_read_variable(list(metadata.values()), what), list(metadata), labels, count, what)
    keys = metadata.index if is_pandas(metadata, "Series") else None
    return _join(_read_variable(metadata, what), keys, labels, count, what)


def join_numbers(metadata: Any, labels: Labels, count: int, what: str, owners: str = "observations") -> FloatArray:
    """One finite number for each of `count` observations or features, joined as `join_variable` does."""
    is_plain = _is_collection(metadata) and not isinstance(metadata, Mapping) and not is_pandas(metadata, "Series")
    if is_plain and len(metadata) != count:
        raise ValueError(f"{what} has {len(metadata):,} values, but there are {count:,} {owners}.")
    values = np.array(as_floats(join_variable(metadata, labels, count, what).values, what), dtype=np.float64)
    if not np.isfinite(values).all():
        raise ValueError(
            f"{what} is missing or infinite for {name_some(labels, np.flatnonzero(~np.isfinite(values)))}."
        )
    return values


def join_variables(metadata: Any, labels: Labels, count: int, what: str) -> list[Variable]:
    """Each column of a data frame, each entry of a dict of variables, or one variable, joined as `join_variable` does.

    A frame without an index of its own is joined by the column that holds the labels, which is left out of
    the result. A polars or Arrow frame with no such column is taken in input order.
    """
    if isinstance(metadata, Mapping) and all(_is_collection(value) for value in metadata.values()):
        return [
            join_variable(value, labels, count, f"{what}[{name!r}]")._replace(name=name)
            for name, value in metadata.items()
        ]
    if is_pandas(metadata, "Series") or not is_frame(metadata):
        return [join_variable(metadata, labels, count, what)]
    if is_pandas(metadata, "DataFrame"):
        keys, columns = metadata.index, [column for _, column in metadata.items()]
    else:
        keys, columns = None, [column.to_native() for column in eager_frame(metadata).iter_columns()]
    names = eager_frame(metadata).columns if keys is None else metadata.columns
    variables = [_read_variable(column, what)._replace(name=name) for name, column in zip(names, columns, strict=True)]
    if labels is not None and (keys is None or is_pandas(keys, "RangeIndex")):
        wanted = label_list(labels, count)
        if (key := _label_column(variables, set(wanted))) is not None:
            keys = variables.pop(key).values
        elif not is_pandas(labels, "RangeIndex") and (found := _number_column(variables, wanted, what)) is not None:
            key, keys = found
            del variables[key]
    rows = _rows(keys, len(variables[0].values) if variables else count, labels, count, what)
    return [_take(variable, rows) for variable in variables]


def _is_collection(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _label_column(variables: list[Variable], labels: set[Any]) -> int | None:
    """The position of the text column that holds the most labels, if any holds one."""
    held = [
        len(labels.intersection(value for value in variable.values if isinstance(value, str))) for variable in variables
    ]
    return held.index(max(held)) if any(held) else None


def _number_column(variables: list[Variable], labels: list[Any], what: str) -> tuple[int, list[Any]] | None:
    """The position of a column of distinct whole numbers that spell most of the labels, and its values as labels."""
    by_digits = {str(label): label for label in labels}
    found = []
    for position, variable in enumerate(variables):
        if variable.values.dtype.kind in "iu":
            digits = variable.values.astype(str).tolist()
            if len(set(digits)) == len(digits) and 2 * len(by_digits.keys() & digits) > len(by_digits):
                found.append((position, [by_digits.get(number, number) for number in digits]))
    if not found:
        return None
    # Where the labels only count the observations, a rank or a run order looks just like them.
    counting = "1" in by_digits and str(len(labels) - 1) in by_digits
    if len(found) > 1 or (counting and found[0][1] != labels):
        names = " or ".join(repr(variables[position].name) for position, _ in found)
        raise ValueError(
            f"{what} has no index, and its column {names} could be either the labels or a variable. "
            "Index it by the labels, or pass a dict of plain lists in input order."
        )
    return found[0]


def _join(variable: Variable, keys: Labels, labels: Labels, count: int, what: str) -> Variable:
    return _take(variable, _rows(keys, len(variable.values), labels, count, what))


def _take(variable: Variable, rows: NDArray[np.intp]) -> Variable:
    return variable._replace(values=variable.values[rows], missing=variable.missing[rows])


def _rows(keys: Labels, length: int, labels: Labels, count: int, what: str) -> NDArray[np.intp]:
    """For each observation, its row in metadata that has `length` rows, which `keys` may label."""
    if keys is None:
        if length != count:
            raise ValueError(f"{what} has {length:,} values, but there are {count:,} observations.")
        return np.arange(count)
    # The keys of a dict may be positions. A shuffled or longer index could be meant either way.
    if labels is None and (
        set(keys) != set(range(count)) or (is_pandas(keys, "Index") and not keys.is_monotonic_increasing)
    ):
        raise ValueError(
            f"{what} has labels, but the observations have none to join it by. "
            "Label the data, or pass a plain list or array in input order."
        )
    return positions_of(range(count) if labels is None else labels, keys, what)


def _read_variable(data: Any, what: str) -> Variable:
    name, categories = getattr(data, "name", None), None
    if is_pandas(data, "Series", "Index", "Categorical"):
        if hasattr(data.dtype, "categories"):
            categories = data.dtype.categories.tolist()
        values = np.asarray(data, dtype="datetime64[ns]" if data.dtype.kind == "M" else None)
    elif hasattr(data, "null_count"):
        import narwhals

        series = narwhals.from_native(data, series_only=True, pass_through=True)
        if isinstance(series, narwhals.Series) and isinstance(series.dtype, narwhals.Enum):
            categories = list(series.dtype.categories)
        values = np.asarray(data)
    elif isinstance(data, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(data), np.array(None), data.data)
    elif isinstance(data, np.ndarray):
        values = data
    elif _is_collection(data) and not isinstance(data, set | frozenset) and not is_frame(data):
        values = np.fromiter(data, dtype=object, count=len(data))
    else:
        raise TypeError(f"{what} must hold one value for each observation, and cannot be a {type(data).__name__}.")
    if values.ndim != 1:
        raise ValueError(f"{what} must hold one value for each observation, but has shape {values.shape}.")
    if values.dtype.kind in "SUT":
        values = values.astype(object)
    missing = is_missing(values)
    return Variable(name, _narrow(values, missing) if values.dtype.kind == "O" else values, missing, categories)


def _narrow(objects: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    """Objects that are all numbers, or all dates, as an array of that type."""
    import datetime

    types = set(map(type, objects[~missing]))
    filled = np.where(missing, np.array(None), objects)
    if types and all(issubclass(kind, datetime.date | np.datetime64) for kind in types):
        return filled.astype("datetime64[us]")
    if types and all(issubclass(kind, int | float | np.integer | np.floating | np.bool_) for kind in types):
        if not missing.any():
            return np.array(objects.tolist())
        if not types <= {bool, np.bool_}:
            return filled.astype(np.float64)
    return filled
