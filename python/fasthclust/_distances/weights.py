"""The weights, variances and covariances of the features."""

from __future__ import annotations

from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._input import FloatArray, Table, as_floats, join_numbers, name_some

_ROUNDING = 1e-13
_WEIGHT_LIMIT = 1e100


def join_weights(given: Any, table: Table, what: str, allow_zero: bool) -> FloatArray:
    """One positive number for each feature, of a size that keeps weighted sums within range."""
    weights = join_numbers(given, table.feature_labels, table.values.shape[1], what, "features")
    if weights.min() < 0 or not (weights.any() if allow_zero else weights.all()):
        raise ValueError(f"{what} must be {'non-negative and not all zero' if allow_zero else 'positive'}.")
    if weights.max() > _WEIGHT_LIMIT or weights[weights > 0].min() < 1 / _WEIGHT_LIMIT:
        raise ValueError(f"{what} has values beyond {1 / _WEIGHT_LIMIT:g} to {_WEIGHT_LIMIT:g}. Rescale it.")
    return weights


def variances(table: Table, given: Any) -> tuple[Table, FloatArray]:
    """The table, in units of its own if the variances are to be estimated, and the variances."""
    if given is not None:
        return table, join_weights(given, table, "V", allow_zero=False)
    table = _in_own_units(table, "seuclidean")
    if table.has_missing:
        return table, np.nanvar(table.values, axis=0, ddof=1)
    deviations = _deviations(table.values)
    return table, np.add.reduce(deviations * deviations) / (len(deviations) - 1.0)


def inverse_covariance(table: Table, given: Any) -> tuple[Table, FloatArray]:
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
        table = _in_own_units(table, "mahalanobis")
        deviations = _deviations(table.values)
        inverse = _inverse(deviations.T.dot(deviations) * (1 / (count - 1)))
        if inverse is not None:
            return table, inverse.T
    raise ValueError(
        f"The covariance matrix of {count:,} observations in {features:,} features is singular. mahalanobis needs "
        "more observations than features, and no feature that is a combination of others; or pass VI."
    )


def whiten(table: Table, matrix: FloatArray, threads: int) -> Table:
    """Points whose Euclidean distances are the Mahalanobis distances under an inverse covariance."""
    scaled, units = _core.without_units(matrix)
    eigenvalues, eigenvectors = np.linalg.eigh(scaled)
    return table.holding(_core.whitened(table.values, units, eigenvalues, eigenvectors, threads))


def _deviations(values: FloatArray) -> FloatArray:
    """Rounded as in NumPy's `var` and `cov`, which take longer to read their arguments than to do a small table."""
    deviations: FloatArray = values - np.add.reduce(values) / float(len(values))
    return deviations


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


def _in_own_units(table: Table, metric: str) -> Table:
    values, constant = _core.near_one(table.values)
    if constant:
        raise ValueError(
            f"{metric} is undefined because of constant features: {name_some(table.feature_labels, constant)}. "
            "Drop them."
        )
    return table.holding(values)
