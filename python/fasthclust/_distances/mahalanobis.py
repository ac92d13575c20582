"""Mahalanobis distances: by SciPy's arithmetic where ties need it, and otherwise as Euclidean ones.

SciPy's quadratic form costs the square of the number of features for each pair. Whitening pays that once for each
row, but rounds differently. That matters only if different pairs are equally far apart.
"""

from __future__ import annotations

import math
from contextlib import nullcontext
from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._control import blas_threads
from fasthclust._distances.weights import deviations, in_own_units
from fasthclust._input import FloatArray, Table, as_floats

_ROUNDING = 1e-13
# With repeated values, SciPy's arithmetic is cheap enough up to this many features, or products in all.
_FEW_FEATURES = 8
_FEW_PRODUCTS = 2e8
# The search for ties takes some rows from all over, and the most remote: rows with a feature of their own all tie.
_SAMPLED, _MOST_REMOTE = 384, 128
_TIE_WINDOW = 1e-12
_TIES_BY_CHANCE = 2
# Equal differences that are too rare for that search are foreseen from this many draws, unless they are unlikely.
_DRAWS = 2048
_UNLIKELY = 1e-4
# Whole numbers are whitened exactly if their ranges sum to no more than this, which leaves the axes 39 bits.
_MOST_STEPS = 2**14
# BLAS starts no threads for fewer products, and limiting it would take longer than they do.
_UNTHREADED_PRODUCTS = 2**16


def mahalanobis_points(table: Table, given: Any, only_order: bool, threads: int) -> tuple[Table, FloatArray | None]:
    """Points and their inverse covariance, or else whitened points and None.

    With `only_order` the distances are compared but never added, so that ties need to be exact, but not SciPy's bits.
    """
    is_small = max(table.values.shape) * table.values.shape[1] ** 2 < _UNTHREADED_PRODUCTS
    with nullcontext() if is_small else blas_threads(1):  # More would change the last bits.
        return _points(table, given, only_order, threads)


def _points(table: Table, given: Any, only_order: bool, threads: int) -> tuple[Table, FloatArray | None]:
    scaled, matrix = _inverse_covariance(table, given)
    as_in_scipy = scaled, np.ascontiguousarray(matrix)
    count, features = table.values.shape
    may_tie = _core.has_few_values(table.values)
    if may_tie and math.comb(count, 2) * features**2 <= _FEW_PRODUCTS:
        return as_in_scipy
    spans = _whole_spans(table.values) if may_tie else None
    keeps_ties = only_order and spans is not None
    if may_tie and features <= _FEW_FEATURES and not keeps_ties:
        return as_in_scipy
    if may_tie and spans is None and _expected_equal_differences(scaled.values) > _UNLIKELY:
        return as_in_scipy
    free, units = _core.without_units(matrix)
    spectrum = units, *np.linalg.eigh(free)
    if spans is None:
        points = _core.whitened(scaled.values, *spectrum, threads)
    else:
        steps = np.ptp(scaled.values, axis=0) / np.maximum(spans, 1)
        axes = _core.whitened(np.vstack([np.zeros(features), np.diag(steps)]), *spectrum, threads)[1:]
        points = _exact_product(table.values - table.values[0], axes, spans)
    if may_tie and _has_tied_pairs(points, table.values if keeps_ties else None):
        return as_in_scipy
    return table.holding(points), None


def _whole_spans(values: FloatArray) -> FloatArray | None:
    """The range of each feature, if all are short ranges of whole numbers."""
    spans: FloatArray = 2 * np.minimum(values.max(axis=0) / 2 - values.min(axis=0) / 2, _MOST_STEPS)
    return spans if spans.sum() <= _MOST_STEPS and np.array_equal(values, np.rint(values)) else None


def _exact_product(whole: FloatArray, axes: FloatArray, spans: FloatArray) -> FloatArray:
    """Rounds the axes so that no sum is rounded. Equal differences, however rare, then stay exact ties."""
    quantum = np.ldexp(1.0, np.frexp(spans @ np.abs(axes))[1] - 52)
    return np.asarray(whole @ (np.rint(axes / quantum) * quantum))


def _expected_equal_differences(values: FloatArray) -> float:
    """How many pairs of pairs would differ alike in every feature if these were independent. Values are near 1."""
    a, b, c, d = values[np.random.default_rng(0).integers(len(values), size=(4, _DRAWS))]
    shares = (np.count_nonzero(np.abs((a - b) - (c - d)) <= _ROUNDING, axis=0) + 1) / (_DRAWS + 1)
    return float(math.comb(len(values), 2)) ** 2 * math.prod(shares.tolist())


def _has_tied_pairs(points: FloatArray, whole: FloatArray | None) -> bool:
    """Whether different pairs of distinct points are equally far apart, to judge by a sample.

    Pairs that differ alike in the `whole` numbers, if those are given, count as one.
    """
    points = points / (np.abs(points).max() or 1)
    _, distinct = np.unique(points.view(np.dtype((np.void, points.strides[0]))), return_index=True)
    distinct.sort()
    remote = distinct[np.argsort(np.square(deviations(points)).sum(axis=1)[distinct])[-_MOST_REMOTE:]]
    rows = np.union1d(distinct[:: math.ceil(len(distinct) / _SAMPLED)], remote)
    if len(rows) < 2:
        return False
    distances = _euclidean(points[rows])
    if whole is not None:
        # Equal differences have equal hashes, whose sums stay exact.
        multipliers = np.random.default_rng(0).integers(2**53 // _MOST_STEPS, size=(whole.shape[1], 1))
        distances = distances[np.unique(_euclidean((whole[rows] - whole[0]) @ multipliers), return_index=True)[1]]
    distances.sort()
    return int(np.count_nonzero(np.diff(distances) <= _TIE_WINDOW * distances[1:])) > _TIES_BY_CHANCE


def _euclidean(points: FloatArray) -> FloatArray:
    return _core.condensed(_core.metric(points, "euclidean", None, None, False, 2, False, 0, 1), 1, None)


def _inverse_covariance(table: Table, given: Any) -> tuple[Table, FloatArray]:
    """The table, in units of its own if the covariance is to be estimated, and the inverse covariance."""
    count, features = table.values.shape
    if given is not None:
        matrix = np.asarray(as_floats(given, "VI"), dtype=np.float64)
        if matrix.shape != (features, features) or not np.isfinite(matrix).all():
            raise ValueError(
                f"VI must be a finite matrix of shape {(features, features)}; its shape is {matrix.shape}."
            )
        if _least_eigenvalue(matrix) < -np.sqrt(_ROUNDING):
            raise ValueError("VI must be positive semidefinite, as the inverse of a covariance matrix is.")
        return table, matrix
    if count > features:
        table = in_own_units(table, "mahalanobis")
        centred = deviations(table.values)
        inverse = _inverse(centred.T.dot(centred) * (1 / (count - 1)))
        if inverse is not None:
            return table, inverse.T
    raise ValueError(
        f"The covariance matrix of {count:,} observations in {features:,} features is singular. mahalanobis needs "
        "more observations than features, and no feature that is a combination of others; or pass VI."
    )


def _inverse(covariance: FloatArray) -> FloatArray | None:
    """None if the matrix is singular, to within rounding."""
    try:
        inverse = np.asarray(np.linalg.inv(covariance), dtype=np.float64)
    except np.linalg.LinAlgError:
        return None
    # The trace of this product is at least the reciprocal of the least eigenvalue, and far cheaper.
    inflation = (covariance * inverse).ravel()
    is_regular = inflation.dot(inflation) < 1 / _ROUNDING or _least_eigenvalue(covariance) > _ROUNDING
    return inverse if is_regular else None


def _least_eigenvalue(matrix: FloatArray) -> float:
    """Of the symmetric part, free of the features' units."""
    return float(np.linalg.eigvalsh(_core.without_units(matrix)[0])[0])
