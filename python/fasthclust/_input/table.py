"""A labelled table of observations."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._input.arrays import FloatArray, as_floats
from fasthclust._input.frames import read_frame
from fasthclust._input.kinds import is_anndata, is_frame, is_pandas
from fasthclust._input.labels import Labels, name_some

Axis: TypeAlias = Literal["rows", "columns"]


class Numbers(NamedTuple):
    """What a container holds, unchecked: float64 or float32, of any shape and in its own layout."""

    values: NDArray[Any]
    row_labels: Labels = None
    column_labels: Labels = None


class Table(NamedTuple):
    """Observations by features: C-ordered float64 without infinities, where NaN is missing.

    `values` may be the caller's own memory, and must not be written to.
    """

    values: FloatArray
    labels: Labels
    feature_labels: Labels
    has_missing: bool
    noun: str = "row"  # what an observation was in the caller's table
    in_plain_range: FloatArray | None = None  # an array that needs no rescaling: `values`, until that is replaced

    def holding(self, values: FloatArray) -> Table:
        """The same table with other values, which have the same shape and gaps."""
        return Table(values, self.labels, self.feature_labels, self.has_missing, self.noun)

    def name(self, flagged: ArrayLike, kind: str = "") -> str:
        """The flagged observations for a message, as in "2 rows: 'a', 'b'"."""
        positions = np.flatnonzero(flagged)
        noun = f"{kind} {self.noun}{'s' * (len(positions) != 1)}".strip()
        return f"{len(positions):,} {noun}: {name_some(self.labels, positions)}"


def read_numbers(data: Any, label_column: Any = None) -> Numbers:
    """The numbers and labels of any supported container."""
    if isinstance(data, Numbers):
        return data
    if isinstance(data, Table):
        return Numbers(*data[:3])
    if type(data) is not np.ndarray and is_frame(data) and not is_pandas(data, "Series"):
        return Numbers(*read_frame(data, label_column))
    if label_column is not None:
        raise ValueError("label_column= names a column of a data frame, and the data is not one.")
    if not is_anndata(data):
        return Numbers(as_floats(data))
    matrix = data.X
    if matrix is None:
        raise ValueError("The AnnData object has no .X. Pass one of its layers or embeddings.")
    in_memory = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    return Numbers(as_floats(in_memory), data.obs_names, data.var_names)


def read_table_or_feature(data: Any, label_column: Any = None) -> Numbers:
    """As `read_numbers`, where a vector cannot be dissimilarities and so is one feature."""
    numbers = read_numbers(data, label_column)
    if numbers.values.ndim != 1:
        return numbers
    return Numbers(numbers.values[:, np.newaxis], data.index if is_pandas(data, "Series") else None)


def as_table(
    data: Any, *, of: Axis = "rows", scale: bool = False, label_column: Any = None, allow_missing: bool = True
) -> Table:
    """Reads and checks an array, nested lists, a data frame, a sparse matrix, an AnnData object or a `Table`.

    `of` says where the observations are. `scale` standardises each feature. `label_column` names the column of a
    data frame that holds the labels of its rows.
    """
    if of not in ("rows", "columns"):
        raise ValueError(f'of must be "rows" or "columns", not {of!r}.')
    if not isinstance(scale, (bool, np.bool_)):
        raise ValueError(f"scale must be True or False, not {scale!r}.")
    values, labels, feature_labels = read_numbers(data, label_column)
    noun = data.noun if isinstance(data, Table) else "row"
    if values.ndim != 2:
        raise ValueError(
            f"The data must be a table with two dimensions, but has shape {values.shape}. "
            "For a single feature, pass it as one column, with shape (n, 1)."
        )
    if values.size == 0:
        raise ValueError(f"The table has no {'rows' if len(values) == 0 else 'columns'}: its shape is {values.shape}.")
    if of == "columns":
        values, labels, feature_labels, noun = values.T, feature_labels, labels, "column" if noun == "row" else "row"
    if values.dtype.type is not np.float64 or not values.flags.c_contiguous:
        _core.require_memory(8.0 * values.size)
        values = np.ascontiguousarray(values, dtype=np.float64)

    least, greatest, has_missing = _core.magnitudes(values)
    table = Table(values, labels, feature_labels, has_missing, noun, values if is_plain(least, greatest) else None)
    if greatest == np.inf or (has_missing and not allow_missing):
        _refuse_non_finite(table)
    if scale:
        scaled = standardize(values)
        return table._replace(values=scaled, has_missing=bool(np.isnan(scaled).any()))
    return table


def is_plain(least: float, greatest: float) -> bool:
    """Whether magnitudes between these can be subtracted, squared and summed without rescaling."""
    return least >= _core.plain_range[0] and greatest <= _core.plain_range[1]


def _refuse_non_finite(table: Table) -> None:
    infinite = np.isinf(table.values).any(axis=1)
    if infinite.any():
        raise ValueError(
            f"There are infinite values in {table.name(infinite)}. Drop them or make them finite; "
            "if they are logarithms of zero, add a pseudocount first."
        )
    raise ValueError(
        f"There are missing values (NaN) in {table.name(np.isnan(table.values).any(axis=1))}. Drop them or impute "
        "finite values, or use dist or hclust, which leave missing values out pair by pair."
    )


def standardize(values: FloatArray) -> FloatArray:
    """Z-scores of each column, as R's `scale` gives them. A constant column becomes missing."""
    _core.require_memory(17.0 * values.size)
    scores, constant = _core.near_one(np.ascontiguousarray(values, dtype=np.float64))
    missing = np.isnan(scores)
    count = np.maximum(len(values) - missing.sum(axis=0), 2)
    scores[missing] = 0
    # R sums in extended precision, and the last bit decides ties.
    scores -= (scores.sum(axis=0, dtype=np.longdouble) / count).astype(np.float64)
    scores[missing] = 0
    spread = np.sqrt(np.square(scores).sum(axis=0, dtype=np.longdouble).astype(np.float64) / (count - 1))
    spread[constant] = np.nan
    scores /= spread
    scores[missing] = np.nan
    return scores
