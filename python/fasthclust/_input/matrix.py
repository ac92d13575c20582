"""Dissimilarities that the caller has computed, as a condensed vector or a square matrix."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input.kinds import is_pandas
from fasthclust._input.labels import Labels, label_list, name_one

# An error above this share of a row's largest entry is never rounding.
_VISIBLE = 1e-3
# What counts as rounding, as such a share. The diagonal gets more room, since distances taken from dot products hold
# the root of a rounding error there.
_ROUNDING = {np.float32: 1e-5, np.float64: 1e-9}
_DIAGONAL_ROUNDING = {np.float32: 1e-3, np.float64: 1e-6}


def condensed_size(length: int) -> int:
    """The number of observations that have `length` pairs."""
    size = (1 + math.isqrt(1 + 8 * length)) // 2
    if length == 0:
        raise ValueError("The condensed vector is empty, and at least two observations are needed.")
    if size * (size - 1) // 2 != length:
        raise ValueError(
            f"A one-dimensional input is a condensed distance matrix, but its length, {length:,}, is not n(n-1)/2 "
            "for any n. To cluster single values, pass them as one column, with shape (n, 1)."
        )
    return size


def condensed_pair(size: int, entry: int) -> tuple[int, int]:
    """The two observations at a position of a condensed vector."""
    from_end = size * (size - 1) // 2 - 1 - entry
    rows_below = (math.isqrt(8 * from_end + 1) - 1) // 2
    return size - 2 - rows_below, size - 1 - (from_end - rows_below * (rows_below + 1) // 2)


def read_condensed(values: NDArray[Any]) -> _core.Dissimilarities:
    return _core.stored(_contiguous(values), condensed_size(len(values)))


def read_square(values: NDArray[Any], labels: Labels, threads: int) -> _core.Dissimilarities:
    """Checks the shape, diagonal and symmetry of a matrix. Its entries are checked by whatever reads them."""
    if values.ndim != 2 or values.shape[0] != values.shape[1] or len(values) < 2:
        raise ValueError(
            'With metric="precomputed" the data must be a square matrix of at least two observations, or a '
            f"condensed vector, but it has shape {values.shape}."
        )
    own = int(np.argmax(values.diagonal()))
    if not values[own, own] <= _allowance(values[own], _DIAGONAL_ROUNDING):
        advice = "If these are similarities, such as correlations r, pass 1 - r."
        raise ValueError(
            f"A matrix of dissimilarities has a zero diagonal, but the entry for {name_one(labels, own)} is "
            f"{values[own, own]:g}. {advice if np.isfinite(values[own, own]) else 'Fill the diagonal with 0.'}"
        )
    rows = _contiguous(values)
    gap, i, j = _core.asymmetry(rows, threads)
    if not gap <= _allowance(values[i], _ROUNDING):
        first, second = name_one(labels, i), name_one(labels, j)
        is_triangle = not (values[0, 1:].any() and values[1:, 0].any())
        raise ValueError(
            f"The matrix is not symmetric: from {first} to {second} it holds {values[i, j]}, and from {second} to "
            f"{first} it holds {values[j, i]}. "
            + (
                "If only one triangle is filled, pass D + D.T."
                if is_triangle
                else "Make it symmetric, for example with (D + D.T) / 2."
            )
        )
    return _core.stored(rows, len(rows), symmetric=gap == 0)


def square_labels(rows: Labels, columns: Labels) -> Labels:
    """The labels of a square matrix, whose rows and columns must be in the same order."""
    if rows is None or columns is None:
        return columns if rows is None else rows
    if is_pandas(rows, "RangeIndex") and columns.dtype.kind not in "iu":
        return columns
    down, across = ([str(label) for label in label_list(labels, 0)] for labels in (rows, columns))
    if down != across and sorted(down) == sorted(across):
        raise ValueError(
            "The rows and the columns of the matrix have the same labels in different orders. "
            "Reorder the columns, for example with D[D.index]."
        )
    return rows


def looks_like_distances(values: NDArray[Any], threads: int) -> bool:
    """Whether an array is square, symmetric and non-negative, with a zero or NaN diagonal, all roughly."""
    if values.ndim != 2 or values.shape[0] != values.shape[1] or len(values) < 2:
        return False
    if (np.abs(values.diagonal()) > _VISIBLE * _largest(values[0])).any():
        return False
    gap, i, _ = _core.asymmetry(_contiguous(values), threads)
    return gap <= _VISIBLE * _largest(values[i]) and bool(
        -np.fmin.reduce(values, axis=None) <= _VISIBLE * _largest(values[0])
    )


def _largest(row: NDArray[Any]) -> float:
    return float(np.abs(row[np.isfinite(row)]).max(initial=0))


def _allowance(row: NDArray[Any], shares: dict[Any, float]) -> float:
    """The greatest error in a row that is rounding, in the precision that the row was computed in."""
    with np.errstate(over="ignore", under="ignore"):
        # Whole numbers fit float32 too, and were never rounded.
        was_widened = np.array_equal(row.astype(np.float32), row) and not np.array_equal(row.round(), row)
    precision = np.float32 if was_widened else row.dtype.type
    largest = _largest(row)
    # However small 1 - r is, it has the rounding error of a number near 1.
    return max(shares[precision] * largest, min(8 * float(np.finfo(precision).eps), _VISIBLE * largest))


def _contiguous(values: NDArray[Any]) -> NDArray[Any]:
    """A symmetric matrix in Fortran order is read through its transpose. Only a strided one is copied."""
    if values.flags.forc:
        return values if values.flags.c_contiguous else values.T
    _core.require_memory(values.nbytes)
    return np.ascontiguousarray(values)
