"""Keeps the arithmetic of a metric within the range of float64."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input import FloatArray, Table, name_one
from fasthclust._input.table import is_plain

# Doubling the data multiplies a distance by 2 to this power. The metrics left out need no rescaling.
_DEGREES = {
    "sqeuclidean": 2,
    "euclidean": 1,
    "seuclidean": 1,
    "mahalanobis": 1,
    "cityblock": 1,
    "chebyshev": 1,
    "minkowski": 1,
    "canberra": 0,
    "canberra_r": 0,
    "braycurtis": 0,
    "jensenshannon": 0,
}
_SQUARING = {"sqeuclidean", "euclidean", "seuclidean", "mahalanobis"}

# Two different numbers, one of them at least this large, have a difference (or a square of it) with all its digits.
_LEAST_SUBTRACTED = 2.0**-960
_LEAST_SQUARED = 2.0**-440


def rescale(table: Table, metric: str) -> tuple[FloatArray, int]:
    """The values to measure, and the power of two by which their distances must be multiplied."""
    if metric not in _DEGREES or table.in_plain_range is table.values:
        return table.values, 0
    least, greatest, _ = _core.magnitudes(table.values)
    if is_plain(least, greatest):
        return table.values, 0
    least_plain, greatest_plain = _core.plain_range
    floor = _LEAST_SQUARED if metric in _SQUARING else _LEAST_SUBTRACTED
    values, shift = table.values, 0
    if least < floor or not least_plain <= greatest <= greatest_plain:
        # The top of the plain range leaves the most room for small values.
        shift = math.frexp(greatest)[1] - int(math.log2(greatest_plain))
        if metric == "sqeuclidean":
            shift = max(shift, 0)  # Scaling up would only put off the underflow until the result is scaled back.
        _core.require_memory(values.nbytes)
        with np.errstate(under="ignore"):
            values = np.ldexp(values, -shift)
    if math.ldexp(least, -shift) < floor and (pair := _lost_difference(table, np.abs(values) < floor)):
        # Beside features that vary by ordinary amounts, as class probabilities do, SciPy's underflow is only rounding.
        if (
            greatest <= greatest_plain
            and (np.fmax.reduce(table.values) - np.fmin.reduce(table.values) >= least_plain).any()
        ):
            return table.values, 0
        raise ValueError(
            "The values are too small or span too wide a range for float64: the largest is "
            f"{greatest:.3g}, and the difference between {table.noun}s {pair} would be lost. "
            "Rescale the data, take logarithms, or round the tiny values to 0."
        )
    return values, shift * _DEGREES[metric]


def _lost_difference(table: Table, negligible: NDArray[np.bool_]) -> str | None:
    """The names of two rows that differ only in negligible values, if there are such."""
    coarse = np.where(negligible, 0.0, np.nan_to_num(table.values, nan=np.inf))
    keys = coarse.view(np.dtype((np.void, coarse.strides[0]))).ravel()
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    twins = firsts[groups]
    lost = np.flatnonzero((negligible & (table.values != table.values[twins])).any(axis=1))
    return f"{name_one(table.labels, twins[lost[0]])} and {name_one(table.labels, lost[0])}" if len(lost) else None
