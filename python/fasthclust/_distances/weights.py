"""The weights and variances of the features."""

from __future__ import annotations

from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._input import FloatArray, Table, join_numbers, name_some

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
    table = in_own_units(table, "seuclidean")
    if table.has_missing:
        return table, np.nanvar(table.values, axis=0, ddof=1)
    centred = deviations(table.values)
    return table, np.add.reduce(centred * centred) / (len(centred) - 1.0)


def deviations(values: FloatArray) -> FloatArray:
    """Rounded as in NumPy's `var` and `cov`, which take longer to read their arguments than to do a small table."""
    centred: FloatArray = values - np.add.reduce(values) / float(len(values))
    return centred


def in_own_units(table: Table, metric: str) -> Table:
    values, constant = _core.near_one(table.values)
    if constant:
        raise ValueError(
            f"{metric} is undefined because of constant features: {name_some(table.feature_labels, constant)}. "
            "Drop them."
        )
    return table.holding(values)
