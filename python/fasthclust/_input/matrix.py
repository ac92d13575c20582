"""Dissimilarities that the caller has computed, as a condensed vector or a square matrix."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input.arrays import as_floats
from fasthclust._input.kinds import is_default_index
from fasthclust._input.labels import Labels, label_list, name_one, positions_of, spelled_like
from fasthclust._input.table import Axis, Numbers

# An error above this share of a row's largest entry is never rounding.
VISIBLE = 1e-3
# What counts as rounding, as such a share. The diagonal gets more room, since distances taken from dot products hold
# the root of a rounding error there.
_ROUNDING = {np.float32: 1e-5, np.float64: 1e-9}
_DIAGONAL_ROUNDING = {np.float32: 1e-3, np.float64: 1e-6}
_BAND = 256  # rows that are copied at a time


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
    return _core.stored(_contiguous(as_floats(values)), condensed_size(len(values)))


def is_square(values: NDArray[Any]) -> bool:
    return values.ndim == 2 and values.shape[0] == values.shape[1] and len(values) > 1


def read_square(numbers: Numbers, of: Axis, threads: int) -> tuple[_core.Dissimilarities, Labels]:
    """A matrix that is symmetric, or has only one triangle, and its labels. Whatever reads its entries checks them."""
    if not is_square(numbers.values):
        raise ValueError(
            'With metric="precomputed" the data must be a square matrix of at least two observations, or a '
            f"condensed vector, but it has shape {numbers.values.shape}."
        )
    values, labels = aligned(numbers._replace(values=as_floats(numbers.values)), of)
    gap, i, j = asymmetry(values, threads)
    is_symmetric = gap <= _allowance(values[i], _ROUNDING)
    triangle = None if is_symmetric else lone_triangle(values)
    _check_diagonal(values, labels, triangle)
    if not is_symmetric and triangle is None:
        first, second = name_one(labels, i), name_one(labels, j)
        raise ValueError(
            f"The matrix is not symmetric: from {first} to {second} it holds {values[i, j]}, and from {second} to "
            f"{first} it holds {values[j, i]}. {_remedy(values, i, j)} on its NumPy array D."
        )
    if gap == 0:
        return _core.stored(_contiguous(values), len(values), symmetric=True), labels
    # The upper triangle counts, whatever the layout in memory.
    upper = values.T if triangle == "lower" else values
    return _core.stored(upper if upper.flags.c_contiguous else _condensed(upper), len(values)), labels


def asymmetry(values: NDArray[Any], threads: int) -> tuple[float, int, int]:
    """The largest gap between mirrored entries, and its row and column."""
    return _core.asymmetry(_contiguous(as_floats(values)), threads)


def lone_triangle(values: NDArray[Any]) -> str | None:
    """Which triangle is filled, "upper" or "lower", if the other holds only NaN or only zeros."""
    for is_blank in (np.isnan, np.logical_not):
        for filled, matrix in (("upper", values), ("lower", values.T)):
            if all(is_blank(matrix[i, :i]).all() for i in range(len(matrix) - 1, 0, -1)):
                return filled
    return None


def _remedy(values: NDArray[Any], i: int, j: int) -> str:
    """What mends a matrix whose entries at (i, j) and (j, i) disagree. A mean with a blank would be no distance."""
    for keep, matrix in (("np.triu(D)", values), ("np.tril(D)", values.T)):
        if len(matrix) > 2 and all((matrix[row, :row] == matrix[1, 0]).all() for row in range(1, len(matrix))):
            return f"One triangle holds only {matrix[1, 0]:g}. If that stands for a blank, keep the other with {keep}"
    pair = values[[i, j], [j, i]]
    mend = "np.fmin(D, D.T)" if not np.isfinite(pair).all() else "(D + D.T) / 2" if pair.all() else "np.fmax(D, D.T)"
    return f"Make it symmetric, for example with {mend}"


def _check_diagonal(values: NDArray[Any], labels: Labels, triangle: str | None) -> None:
    diagonal = values.diagonal()
    diagonal = np.where(np.isnan(diagonal), 0, diagonal) if triangle else diagonal
    own = int(np.argmax(diagonal))
    if diagonal[own] <= _allowance(values[own], _DIAGONAL_ROUNDING):
        return
    top = diagonal[own]
    if not np.isfinite(top):
        advice = "Fill the diagonal with 0."
    elif diagonal.min() >= top * (1 - _ROUNDING[np.float32]):
        turned = f"{top:g} - r"
        if triangle and 0 in (values[0, -1], values[-1, 0]):  # The zeros of the other triangle must stay zeros.
            turned = f"np.tri{triangle[0]}({turned})"
        advice = f"If these are similarities r, such as correlations, pass {turned}."
    elif triangle:
        advice = (
            "If this is a triangle that lacks its diagonal, as R prints one, pass "
            f"D{'.T' * (triangle == 'lower')}[np.triu_indices(len(D))] for its NumPy array D."
        )
    else:
        advice = "If these are similarities, turn them into dissimilarities with 0 on the diagonal."
    raise ValueError(
        f"A matrix of dissimilarities has a zero diagonal, but the entry for {name_one(labels, own)} is {top:g}. "
        + advice
    )


def aligned(numbers: Numbers, of: Axis) -> tuple[NDArray[Any], Labels]:
    """A square matrix with both axes in the order of the one that is asked for, and the labels of that one."""
    values, rows, columns = numbers
    if rows is None or columns is None:
        return values, columns if rows is None else rows
    kept, other = (columns, rows) if of == "columns" else (rows, columns)
    wanted, found = label_list(kept, 0), label_list(spelled_like(other, kept), 0)
    if is_default_index(kept) and not all(isinstance(label, int) for label in label_list(other, 0)):
        return values, other
    if wanted == found or Counter(wanted) != Counter(found):
        return values, kept
    _core.require_memory(values.nbytes)
    return values.take(positions_of(wanted, found, "The matrix"), axis=0 if of == "columns" else 1), kept


def _condensed(values: NDArray[Any]) -> NDArray[Any]:
    """A copy of the upper triangle."""
    size = len(values)
    _core.require_memory(values.nbytes / 2)
    condensed = np.empty(math.comb(size, 2), dtype=values.dtype)
    done = 0
    for top in range(0, size, _BAND):
        for i, row in enumerate(np.ascontiguousarray(values[top : top + _BAND, top:]), 1):
            condensed[done : done + len(row) - i] = row[i:]
            done += len(row) - i
    return condensed


def as_square(condensed: NDArray[Any]) -> NDArray[Any]:
    """The symmetric matrix of a condensed vector. It is filled in short steps, between which Ctrl-C is seen."""
    size = condensed_size(len(condensed))
    _core.require_memory(float(condensed.itemsize) * size**2)
    square = np.zeros((size, size), dtype=condensed.dtype)
    done = 0
    for top in range(0, size, _BAND):
        bottom = min(top + _BAND, size)
        for i in range(top, bottom):
            square[i, i + 1 :] = condensed[done : done + size - i - 1]
            square[i + 1 : bottom, i] = square[i, i + 1 : bottom]
            done += size - i - 1
        for left in range(0, top, _BAND):
            square[top:bottom, left : left + _BAND] = square[left : left + _BAND, top:bottom].T.copy()
    return square


def largest(row: NDArray[Any]) -> float:
    return float(np.abs(row[np.isfinite(row)], dtype=np.float64).max(initial=0))


def _allowance(row: NDArray[Any], shares: dict[Any, float]) -> float:
    """The greatest error in a row that is rounding, in the precision that the row was computed in."""
    with np.errstate(over="ignore", under="ignore"):
        # Whole numbers fit float32 too, and were never rounded.
        was_widened = np.array_equal(row.astype(np.float32), row) and not np.array_equal(row.round(), row)
    precision = np.float32 if was_widened else row.dtype.type
    most = largest(row)
    # However small 1 - r is, it has the rounding error of a number near 1.
    return max(shares[precision] * most, min(8 * float(np.finfo(precision).eps), VISIBLE * most))


def _contiguous(values: NDArray[Any]) -> NDArray[Any]:
    """A symmetric matrix in Fortran order is read through its transpose. Only a strided one is copied."""
    if values.flags.forc:
        return values if values.flags.c_contiguous else values.T
    _core.require_memory(values.nbytes)
    return np.ascontiguousarray(values)
