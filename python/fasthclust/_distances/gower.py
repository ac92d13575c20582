"""Gower's distance between rows of mixed columns, as R's ``cluster::daisy`` gives it.

J. C. Gower (1971), A general coefficient of similarity and some of its properties, Biometrics 27, 857-871.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from fasthclust._input import Axis, FloatArray, Table, Variable, as_floats, as_table
from fasthclust._input.frames import columns_of, open_frame
from fasthclust._input.kinds import is_categorical, is_frame
from fasthclust._input.table import Numbers, read_values
from fasthclust._input.variables import read_variable


def gower_table(data: Any, of: Axis, label_column: Any) -> Table:
    """The table in the form that the core measures, where no feature adds more than 1 to a difference."""
    if is_frame(data) and of == "rows":
        frame, labels = open_frame(data, label_column)
        columns, names = columns_of(frame), frame.columns
        coded = np.empty(frame.shape)
        is_measured = np.empty(len(names), dtype=bool)
        for k, (name, column) in enumerate(zip(names, columns, strict=True)):
            coded[:, k], is_measured[k] = _coded(read_variable(column, f"Column {name!r}"), is_categorical(column))
        table = as_table(Numbers(coded, labels, names))
    else:
        table = as_table(data, of=of, label_column=label_column)
        if read_values(data, label_column).values.dtype == bool:
            return table.holding(table.values - 1)
        is_measured = np.ones(table.values.shape[1], dtype=bool)
    halves = table.values / 2  # whose differences cannot overflow
    low, high = np.fmin.reduce(halves), np.fmax.reduce(halves)
    return table.holding(np.where(is_measured, (halves - low) / np.where(high > low, high - low, 1), table.values))


def _coded(variable: Variable, is_category: bool) -> tuple[FloatArray, bool]:
    """A column as numbers, and whether they are measurements, which count relative to their range."""
    present = variable.values[~variable.missing]
    coded = np.full(len(variable.values), np.nan)
    is_measured = variable.is_ordered
    if not is_category and all(isinstance(value, bool | np.bool_) for value in present):
        coded[~variable.missing] = present.astype(np.float64) - 1  # The core leaves out a feature where both are -1.
    elif not is_category and present.dtype.kind in "mM":
        coded[~variable.missing], is_measured = present.astype(np.int64), True
    elif not is_category and not any(isinstance(value, str | bytes) for value in present):
        coded[~variable.missing], is_measured = as_floats(present), True
    else:
        codes = {level: code for code, level in enumerate(variable.categories or ())}
        coded[~variable.missing] = [codes.setdefault(value, len(codes)) for value in present.tolist()]
    return coded, is_measured
