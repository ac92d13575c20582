"""Metadata about observations, joined to them by label where it has labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._input.arrays import FloatArray, as_floats
from fasthclust._input.frames import columns_of, open_frame
from fasthclust._input.kinds import is_collection, is_default_index, is_frame, is_pandas, is_series
from fasthclust._input.labels import Labels, label_list, name_some, positions_of, spelled_like
from fasthclust._input.variables import Variable, read_variable


def join_variable(metadata: Any, labels: Labels, count: int, what: str) -> Variable:
    """A Series or a dict joined to `count` observations by label, or a plain sequence in input order.

    `what` is the name of the argument, for errors.
    """
    if isinstance(metadata, Mapping):
        return _join(read_variable(list(metadata.values()), what), list(metadata), labels, count, what)
    keys = metadata.index if is_pandas(metadata, "Series") else None
    return _join(read_variable(metadata, what), keys, labels, count, what)


def join_numbers(metadata: Any, labels: Labels, count: int, what: str, owners: str = "observations") -> FloatArray:
    """One finite number for each of `count` observations or features, joined as `join_variable` does."""
    is_plain = is_collection(metadata) and not isinstance(metadata, Mapping) and not is_pandas(metadata, "Series")
    if is_plain and len(metadata) != count:
        raise ValueError(f"{what} has {len(metadata):,} values, but there are {count:,} {owners}.")
    values = np.array(as_floats(join_variable(metadata, labels, count, what).values, what), dtype=np.float64)
    if not np.isfinite(values).all():
        raise ValueError(
            f"{what} is missing or infinite for {name_some(labels, np.flatnonzero(~np.isfinite(values)))}."
        )
    return values


def join_variables(metadata: Any, labels: Labels, count: int, what: str) -> list[Variable]:
    """Each column of a data frame, each of a dict or list of variables, or one variable, joined to the observations.

    A frame without an index of its own is joined by the column that holds the labels, which is left out of
    the result. A polars or Arrow frame with no such column is taken in input order.
    """
    if isinstance(metadata, Mapping) and all(is_collection(value) for value in metadata.values()):
        return [
            join_variable(value, labels, count, f"{what}[{name!r}]")._replace(name=name)
            for name, value in metadata.items()
        ]
    if isinstance(metadata, list | tuple) and metadata and all(is_series(item) for item in metadata):
        return [join_variable(item, labels, count, f"{what}[{place}]") for place, item in enumerate(metadata)]
    if not is_frame(metadata):
        return [join_variable(metadata, labels, count, what)]
    frame, keys = open_frame(metadata)
    named = zip(frame.columns, columns_of(frame), strict=True)
    variables = [read_variable(column, what)._replace(name=name) for name, column in named]
    if labels is not None and (found := _key_column(variables, keys, labels, what)) is not None:
        position, keys = found
        del variables[position]
    rows = _rows(keys, len(variables[0].values) if variables else count, labels, count, what)
    return [_take(variable, rows) for variable in variables]


def _key_column(variables: list[Variable], index: Labels, labels: Labels, what: str) -> tuple[int, Any] | None:
    """The position of the column to join by, and its values as labels, unless the frame's index is to be used."""
    wanted = label_list(labels, 0)
    own = None if index is None else set(label_list(index, 0))
    if own is not None and not is_default_index(index):
        # Row numbers are left as an index when a frame is sorted or filtered.
        is_numbering = getattr(index, "name", None) is None and all(isinstance(key, int) for key in own)
        if not own.isdisjoint(wanted) if not is_numbering else own.issuperset(wanted):
            return None
    if (position := _label_column(variables, set(wanted))) is not None:
        return position, variables[position].values
    if is_default_index(labels):
        return None
    return _number_column(
        variables, wanted, getattr(labels, "name", None), own is not None and own.issuperset(wanted), what
    )


def _label_column(variables: list[Variable], labels: set[Any]) -> int | None:
    """The position of the text column that holds the most labels, if any holds one."""
    held = [
        len(labels.intersection(value for value in variable.values if isinstance(value, str))) for variable in variables
    ]
    return held.index(max(held)) if any(held) else None


def _number_column(
    variables: list[Variable], labels: list[Any], name: Any, are_row_numbers: bool, what: str
) -> tuple[int, list[Any]] | None:
    """The position of a column of distinct whole numbers that spell most of the labels, and its values as labels.

    `name` is that of the labels, and `are_row_numbers` says whether the frame's own numbering holds them too.
    """
    by_digits = {str(label): label for label in labels}
    found = []
    for position, variable in enumerate(variables):
        if variable.values.dtype.kind in "iuf":
            # An empty cell, or a spreadsheet, turns ids into floats.
            digits = [
                str(value).removesuffix(".0") if value == value else f"row {row}"
                for row, value in enumerate(variable.values.tolist())
            ]
            if len(set(digits)) == len(digits) and 2 * len(by_digits.keys() & digits) > len(by_digits):
                found.append((position, [by_digits.get(number, number) for number in digits]))
    if not found:
        return None
    for candidate in found:
        if name is not None and variables[candidate[0]].name == name:
            return candidate
    # Where the labels only count the observations, a rank or a run order looks just like them.
    counting = are_row_numbers or ("1" in by_digits and str(len(labels) - 1) in by_digits)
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
    if labels is None:
        return positions_of(range(count), keys, what)
    return positions_of(labels, keys if is_default_index(keys) else spelled_like(keys, labels), what)
