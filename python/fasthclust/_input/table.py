"""A labelled table of observations."""

from __future__ import annotations

import contextlib
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._input.arrays import NARROW, FloatArray, as_floats, require_dense_room
from fasthclust._input.frames import open_frame, read_frame
from fasthclust._input.kinds import is_anndata, is_frame, is_pandas, is_scikit_bio_matrix, is_sparse, is_tree
from fasthclust._input.labels import Labels, name_some

Axis: TypeAlias = Literal["rows", "columns"]

_QUICKER_TO_COPY = 4096  # values
_BYTES_PER_SCORE = 17.0  # while it is worked out


class Numbers(NamedTuple):
    """What a container holds, unchecked: of any shape and in its own layout."""

    values: NDArray[Any]
    row_labels: Labels = None
    column_labels: Labels = None


class Table(NamedTuple):
    """Observations by features: C-ordered float64 without infinities, where NaN is missing.

    `values` may be the caller's own memory, and must not be written to. It keeps another type only for a metric
    that reads that type: `as_table` turns such a table into an ordinary one.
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


def read_numbers(data: Any, label_column: Any = None, *, narrow: bool = False, sparse: bool = False) -> Numbers:
    """The numbers and labels of any supported container, as float64 or float32, or with `narrow` in 8 bits too.

    With `sparse`, a sparse matrix stays as it is.
    """
    if type(data) not in (np.ndarray, Numbers) and is_frame(data):
        values, rows, columns = read_frame(data, label_column, sparse)
    else:
        values, rows, columns = _unwrapped(data, label_column)
    stays = sparse and is_sparse(values) and values.ndim == 2
    return Numbers(values if stays else as_floats(values, narrow=narrow), rows, columns)


def read_values(data: Any, label_column: Any = None) -> Numbers:
    """As `read_numbers`, but integers, flags and text stay what they are. Missing numbers are still NaN."""
    if is_frame(data):
        frame, rows = open_frame(data, label_column)
        values, columns = frame.to_numpy(), frame.columns
    else:
        values, rows, columns = _unwrapped(data, label_column)
    if (
        np.ma.is_masked(values)
        or is_sparse(values)
        or (isinstance(values, list | tuple) and any(map(np.ma.is_masked, values)))
    ):
        return Numbers(as_floats(values), rows, columns)
    array = np.asarray(values)
    if array.dtype.kind == "O" and not all(type(value) is int for value in array.flat):
        with contextlib.suppress(TypeError, ValueError):
            array = as_floats(array)
    return Numbers(array, rows, columns)


def _unwrapped(data: Any, label_column: Any) -> tuple[Any, Labels, Labels]:
    """The array and the labels in what is no data frame."""
    if isinstance(data, (Numbers, Table)):
        return data[:3]
    if label_column is not None:
        raise ValueError("label_column= names a column of a data frame, and the data is not one.")
    if type(data) is np.ndarray:
        return data, None, None
    if is_tree(data):
        raise TypeError("This is a tree already. Pass distances or a table, or use cutree to get its clusters.")
    if is_scikit_bio_matrix(data):
        return data.redundant_form(), list(data.ids), list(data.ids)
    if not is_anndata(data):
        return data, None, None
    if data.X is None:
        raise ValueError("The AnnData object has no .X. Pass layer= or use_rep=.")
    return data.X.to_memory() if hasattr(data.X, "to_memory") else data.X, data.obs_names, data.var_names


def read_table_or_feature(data: Any, label_column: Any = None) -> Numbers:
    """As `read_numbers`, where a vector cannot be dissimilarities and so is one feature."""
    return as_feature(read_numbers(data, label_column, sparse=True), data)


def as_feature(numbers: Numbers, data: Any) -> Numbers:
    """A vector that was read from `data` as one column, and anything else as it is."""
    if numbers.values.ndim != 1:
        return numbers
    return Numbers(numbers.values[:, np.newaxis], data.index if is_pandas(data, "Series") else None)


def check_axis(of: Axis) -> None:
    if of not in ("rows", "columns"):
        raise ValueError(f'of must be "rows" or "columns", not {of!r}.')


def oriented(numbers: Numbers, of: Axis, noun: str = "row") -> Table:
    """A table with the observations in its rows, whose values are neither converted nor checked."""
    check_axis(of)
    values, labels, feature_labels = numbers
    if values.ndim != 2:
        raise ValueError(
            f"The data must be a table with two dimensions, but has shape {values.shape}. "
            "For a single feature, pass it as one column, with shape (n, 1)."
        )
    if 0 in values.shape:
        raise ValueError(
            f"The table has no {'rows' if values.shape[0] == 0 else 'columns'}: its shape is {values.shape}."
        )
    if of == "columns":
        return Table(values.T, feature_labels, labels, False, "column" if noun == "row" else "row")
    return Table(values, labels, feature_labels, False, noun)


def as_table(
    data: Any,
    *,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    allow_missing: bool = True,
    narrow: bool = False,
) -> Table:
    """Reads and checks an array, nested lists, a data frame, a sparse matrix, an AnnData object or a `Table`.

    `of` says where the observations are. `scale` standardises each feature. `label_column` names the column of a
    data frame that holds the labels of its rows. With `narrow`, a large complete table of float32 or 8-bit numbers
    keeps its type.
    """
    if not isinstance(scale, (bool, np.bool_)):
        raise ValueError(f"scale must be True or False, not {scale!r}.")
    numbers = read_numbers(data, label_column, narrow=True, sparse=True)
    if is_sparse(numbers.values):
        if scale:
            require_dense_room(numbers.values, 8.0 + _BYTES_PER_SCORE, "scale=True centres each feature")
        # In the order that the observations need, which saves a copy.
        matrix = numbers.values
        numbers = numbers._replace(
            values=as_floats(matrix.T, narrow=True).T if of == "columns" else as_floats(matrix, narrow=True)
        )
    values, labels, feature_labels, _, noun, _ = oriented(numbers, of, data.noun if isinstance(data, Table) else "row")
    may_stay = narrow and not scale and values.size > _QUICKER_TO_COPY and values.dtype in NARROW
    stays = may_stay and np.isfinite([values.min(), values.max()]).all()
    dtype = values.dtype if stays else np.dtype(np.float64)
    if values.dtype != dtype or not values.flags.c_contiguous:
        _core.require_memory(float(dtype.itemsize) * values.size)
        values = np.ascontiguousarray(values, dtype=dtype)
    if stays:
        return Table(values, labels, feature_labels, False, noun, values)

    least, greatest, has_missing = _core.magnitudes(values)
    table = Table(values, labels, feature_labels, has_missing, noun, values if is_plain(least, greatest) else None)
    if greatest == np.inf or (has_missing and not allow_missing):
        refuse_non_finite(table, infinite=np.isinf(values).any(axis=1), missing=np.isnan(values).any(axis=1))
    if scale:
        scaled = standardize(values)
        return table._replace(values=scaled, has_missing=bool(np.isnan(scaled).any()))
    return table


def is_plain(least: float, greatest: float) -> bool:
    """Whether magnitudes between these can be subtracted, squared and summed without rescaling."""
    return least >= _core.plain_range[0] and greatest <= _core.plain_range[1]


def refuse_non_finite(table: Table, *, infinite: Any, missing: Any) -> None:
    """Names the observations that are flagged."""
    if infinite.any():
        raise ValueError(
            f"There are infinite values in {table.name(infinite)}. Drop them or make them finite; "
            "if they are logarithms of zero, add a pseudocount first."
        )
    raise ValueError(
        f"There are missing values (NaN) in {table.name(missing)}. Drop them or impute "
        "finite values, or use dist or hclust, which leave missing values out pair by pair."
    )


def standardize(values: FloatArray) -> FloatArray:
    """Z-scores of each column, as R's `scale` gives them. A constant column becomes missing."""
    _core.require_memory(_BYTES_PER_SCORE * values.size)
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
