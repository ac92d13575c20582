"""The text in a heatmap's cells."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import FloatArray, Table
from fasthclust._input.arrays import is_missing
from fasthclust._input.kinds import is_pandas
from fasthclust.plot._model.arrangement import matched
from fasthclust.plot._model.names import one_line, with_minus

_MOST_TEXTS = 5000


def cell_texts(table: Table, numbers: bool | str, marks: Any) -> NDArray[Any] | None:
    """The text of each cell in input order: its own number, then its entry in the table of `marks`."""
    texts = None
    if numbers:
        if table.values.size > _MOST_TEXTS:
            raise ValueError(f"Numbers fit in up to {_MOST_TEXTS:,} cells, and the table has {table.values.size:,}.")
        texts = _formatted(table.values, numbers)
    if marks is None:
        return texts
    written = _read_marks(marks, table)
    return written if texts is None else np.asarray(texts + written)


def _read_marks(marks: Any, table: Table) -> NDArray[Any]:
    entries = np.asarray(marks, dtype=object)
    if entries.ndim != 2:
        raise ValueError(f"cell_text must be a table like the heatmap's, but has shape {entries.shape}.")
    labels = (marks.index, marks.columns) if is_pandas(marks, "DataFrame") else (None, None)
    axes = zip((table.labels, table.feature_labels), table.values.shape, labels, entries.shape, strict=True)
    entries = entries[np.ix_(*(matched(*axis, "cell_text") for axis in axes))]
    entries[is_missing(entries.ravel()).reshape(entries.shape)] = ""
    is_written = np.frompyfunc(lambda entry: entry is not False and entry is not np.False_ and entry != "", 1, 1)
    written = is_written(entries).astype(bool)
    if written.sum() > _MOST_TEXTS:
        raise ValueError(f"Text fits in up to {_MOST_TEXTS:,} cells, and cell_text fills {written.sum():,}.")
    texts = np.full(entries.shape, "", dtype=object)
    texts[written] = [_mark(entry) for entry in entries[written]]
    return texts


def _mark(entry: Any) -> str:
    if isinstance(entry, bool | np.bool_):
        return "*"
    return (
        with_minus(f"{entry:.3g}" if abs(entry) < 1000 else f"{entry:.0f}")
        if isinstance(entry, float)
        else one_line(entry)
    )


def _formatted(values: FloatArray, numbers: bool | str) -> NDArray[Any]:
    present = np.abs(values[~np.isnan(values)])
    if not isinstance(numbers, str):
        largest = present.max(initial=0)
        is_whole = (present == np.rint(present)).all() or largest >= 100
        numbers = (
            ".2g" if largest >= 1e6 or 0 < largest < 0.1 else ".0f" if is_whole else ".1f" if largest >= 10 else ".2f"
        )
    texts = [
        "" if np.isnan(value) else with_minus(format(round(value) if numbers.endswith("d") else value, numbers))
        for value in values.flat
    ]
    return np.array(texts, dtype=object).reshape(values.shape)
