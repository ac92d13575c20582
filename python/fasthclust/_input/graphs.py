"""Graphs on the observations: which pairs are connected, or how far apart the listed pairs are."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input.arrays import as_floats
from fasthclust._input.kinds import is_default_index, is_pandas, is_sparse
from fasthclust._input.labels import Labels, name_one, positions_of
from fasthclust._input.matrix import aligned
from fasthclust._input.table import Numbers, read_numbers


class Entries(NamedTuple):
    """The stored entries of a square matrix. They may be the caller's own memory, and must not be written to."""

    rows: NDArray[np.integer[Any]]
    columns: NDArray[np.integer[Any]]
    values: NDArray[Any]

    def where(self, kept: NDArray[np.bool_]) -> Entries:
        return self if kept.all() else Entries(*(field[kept] for field in self))

    def refuse(self, wrong: NDArray[np.bool_], what: str, labels: Labels, advice: str) -> None:
        """Raises an error that names the first of the wrong entries, if there is one."""
        if wrong.any():
            row, column, value = (field[wrong.argmax()] for field in self)
            place = f"row {name_one(labels, int(row))}, column {name_one(labels, int(column))}"
            raise ValueError(f"{what} holds {value:g} in {place}. {advice}")


def read_connectivity(graph: Any, size: int, labels: Labels) -> Entries:
    """The entries that are not zero in a sparse or dense matrix. A labelled one is joined to `labels`."""
    numbers = Numbers(graph) if is_sparse(graph) else read_numbers(graph)
    if numbers.values.shape != (size, size):
        raise ValueError(
            f"connectivity must have a row and a column for each of the {size:,} observations, "
            f"but has shape {numbers.values.shape}."
        )
    matrix, own_labels = aligned(numbers, "rows")
    if is_sparse(matrix):
        entries = _stored(matrix, "connectivity")
    else:
        places = np.nonzero(matrix)
        entries = Entries(places[0], places[1], matrix[places])
    # polars and Arrow give every column a name, whether or not it means anything.
    if labels is not None and (
        not is_default_index(own_labels)
        if is_pandas(graph, "DataFrame")
        else own_labels is not None and not set(own_labels).isdisjoint(labels)
    ):
        positions = np.argsort(positions_of(labels, own_labels, "connectivity"))
        entries = Entries(positions[entries.rows], positions[entries.columns], entries.values)
    # The diagonal connects nothing, and scikit-learn's img_to_graph fills it with the pixels.
    entries = entries.where((entries.values != 0) & (entries.rows != entries.columns))
    advice = "Use a positive number for each pair that may merge, and 0 for the others."
    entries.refuse(~(entries.values > 0), "connectivity", labels, advice)
    return entries


def lacks_pairs(matrix: Any) -> bool:
    return is_sparse(matrix) and bool(matrix.nnz < math.prod(matrix.shape) - matrix.shape[0])


def read_listed_pairs(matrix: Any, absent: Any, threads: int) -> _core.Dissimilarities:
    """A sparse matrix of dissimilarities, in which every pair that is not stored is at `absent`."""
    if absent is None:
        stored = _stored(matrix, "The matrix of dissimilarities").values
        far = math.ceil(stored[np.isfinite(stored)].max(initial=1))
        raise ValueError(
            "A sparse matrix of dissimilarities leaves pairs out. Say how far apart they are with absent=, as in "
            f'hclust(D, "average", "precomputed", absent={far}). To a function without that argument, pass '
            f'dist(D, "precomputed", absent={far}).square(). If they are at distance 0, pass D.toarray().'
        )
    if not is_sparse(matrix):
        raise ValueError(
            "absent= is the distance of the pairs that a SciPy sparse matrix leaves out, but the data is not one."
        )
    if not (isinstance(absent, Real) and 0 < float(absent) < math.inf):
        raise ValueError(f"absent must be a finite distance above 0, not {absent!r}.")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] < 2:
        raise ValueError(
            f"With absent=, the matrix must be square, with at least two rows, but has shape {matrix.shape}."
        )
    if matrix.format in ("bsr", "dia"):
        raise ValueError(
            f"The {matrix.format} format cannot tell a distance of 0 from a pair that is left out. "
            "Build the matrix as a coo_array or a csr_array."
        )
    what, limit = "The matrix of dissimilarities", float(absent)
    entries = _stored(matrix, what)
    values, unit = entries.values, float(np.finfo(entries.values.dtype).eps)
    # A float32 entry that is `absent`, rounded, stands for it.
    with np.errstate(over="ignore"):
        rounded = values.dtype.type(limit)
    largest = float(np.fmax.reduce(values, initial=0))
    entries.refuse(np.isnan(values), what, None, "Leave the pair out, or give it a value.")
    entries.refuse(
        values > rounded, what, None, f"That is above absent={limit:g}. Raise absent, or leave such pairs out."
    )
    entries.refuse(values < -16 * unit * min(largest, 1), what, None, "With absent=, no distance may be negative.")
    on_diagonal = entries.where(entries.rows == entries.columns)
    advice = "The diagonal must be 0. If these are similarities from 0 to 1, subtract the stored values from 1."
    on_diagonal.refuse(on_diagonal.values > 4 * math.sqrt(unit) * largest, what, None, advice)

    distances = np.maximum(values, 0, dtype=np.float64)
    distances[values == rounded] = limit
    try:
        return _core.listed_pairs(
            matrix.shape[0], entries.rows, entries.columns, distances, limit, unit**0.6 * largest, threads
        )
    except _core.BadPair as error:
        first, second, _ = error.args
        same = (np.minimum(entries.rows, entries.columns) == first) & (
            np.maximum(entries.rows, entries.columns) == second
        )
        raise ValueError(
            f"{what} lists observations {first} and {second} both at {values[same].min():g} and at "
            f"{values[same].max():g}. List each pair once, or always with the same distance."
        ) from None


def _stored(matrix: Any, what: str) -> Entries:
    _core.require_memory(24.0 * matrix.nnz)
    listed = matrix.tocoo(copy=False)
    return Entries(listed.row, listed.col, as_floats(listed.data, what))
