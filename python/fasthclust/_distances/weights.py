"""The weights, variances and covariances of the features."""

from __future__ import annotations

from typing import Any

import numpy as np

from fasthclust._input import FloatArray, Table, as_floats, join_numbers, name_some
from fasthclust._input.table import near_one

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
    return table, np.nanvar(table.values, axis=0, ddof=1)


def inverse_covariance(table: Table, given: Any) -> tuple[Table, FloatArray]:
    """The table, in units of its own if the covariance is to be estimated, and the inverse covariance."""
    count, features = table.values.shape
    if given is not None:
        matrix = np.asarray(as_floats(given, "VI"), dtype=np.float64)
        if matrix.shape != (features, features) or not np.isfinite(matrix).all():
            raise ValueError(
                f"VI must be a finite matrix of shape {(features, features)}; its shape is {matrix.shape}."
            )
        if _spectrum(matrix)[0][0] < -np.sqrt(_ROUNDING):
            raise ValueError("VI must be positive semidefinite, as the inverse of a covariance matrix is.")
        return table, matrix
    if count > features:
        table = _in_own_units(table, "mahalanobis")
        covariance = np.atleast_2d(np.cov(table.values.T))
        if _spectrum(covariance)[0][0] > _ROUNDING:
            return table, np.asarray(np.linalg.inv(covariance).T, dtype=np.float64)
    raise ValueError(
        f"The covariance matrix of {count:,} observations in {features:,} features is singular. mahalanobis needs "
        "more observations than features, and no feature that is a combination of others; or pass VI."
    )


def whiten(table: Table, matrix: FloatArray) -> Table:
    """Points whose Euclidean distances are the Mahalanobis distances under an inverse covariance."""
    eigenvalues, axes = _spectrum(matrix)
    # Unlike a BLAS product, einsum rounds every row alike, so that duplicates stay duplicates.
    values = np.einsum("ij,jk->ik", table.values - table.values[0], axes * np.sqrt(np.maximum(eigenvalues, 0)))
    return table._replace(values=np.ascontiguousarray(values))


def _spectrum(matrix: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Rising eigenvalues L, free of the features' units, and axes A for which the symmetric part is A L A'."""
    units = np.sqrt(np.abs(matrix.diagonal()))
    units[units == 0] = 1
    eigenvalues, vectors = np.linalg.eigh((matrix + matrix.T) / 2 / np.outer(units, units))
    return eigenvalues, units[:, np.newaxis] * vectors


def _in_own_units(table: Table, metric: str) -> Table:
    values, varies = near_one(table.values)
    if not varies.all():
        raise ValueError(
            f"{metric} is undefined because of constant features: "
            f"{name_some(table.feature_labels, np.flatnonzero(~varies))}. Drop them."
        )
    return table._replace(values=values)
