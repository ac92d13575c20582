"""Metrics over a sparse table that stays sparse."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._distances.metrics import known_options, plainest_name
from fasthclust._distances.weights import join_weights
from fasthclust._input import FloatArray, Table, as_floats
from fasthclust._input.table import is_plain, refuse_non_finite

_METRICS = frozenset(
    {"euclidean", "sqeuclidean", "cityblock", "cosine", "correlation", "hamming"}
    | {"jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"}
)
# The metrics that centring a feature does not change, and the power of the differences that they sum.
_POWERS = {"euclidean": 2, "sqeuclidean": 2, "cityblock": 1}

# A table that is narrower or fuller than this is quicker to cluster in its dense form, which is then not much larger.
_FEWEST_FEATURES = 64
_GREATEST_DENSITY = 0.2
# Weights and scaling round as in SciPy and R only in the dense form, which costs little up to this many values.
_MOST_DENSE_FOR_TIES = 2**22


def sparse_table(
    table: Table, name: str, *, allow_missing: bool, scale: bool, options: Mapping[str, Any]
) -> Table | None:
    """The table in compressed rows of float64, sorted and without zeros. None if it is to be made dense.

    With `scale`, it has the distances of the z-scores under this metric, but its features are not centred.
    """
    from scipy.sparse import csr_array

    matrix: Any = table.values
    count, width = matrix.shape
    if name not in (*_METRICS, "minkowski") or width < _FEWEST_FEATURES:
        return None
    name, weights = _name_and_weights(table, name, options)
    if name not in _METRICS or matrix.nnz > _GREATEST_DENSITY * count * width:
        return None
    if (scale and name not in _POWERS) or ((scale or weights is not None) and count * width <= _MOST_DENSE_FOR_TIES):
        return None
    _core.require_memory((96.0 if scale else 48.0) * matrix.nnz)
    rows = csr_array(matrix, copy=True)
    rows.check_format()
    rows.sum_duplicates()
    rows.data = np.ascontiguousarray(as_floats(rows.data), dtype=np.float64)
    rows.eliminate_zeros()
    table = table._replace(values=rows)
    least, greatest, has_missing = _core.magnitudes(rows.data)
    if greatest == np.inf or (has_missing and not allow_missing):
        refuse_non_finite(table, infinite=_rows_with(rows, np.isinf), missing=_rows_with(rows, np.isnan))
    if has_missing or not is_plain(least, greatest):
        return None
    if scale:
        _standardize(rows, _POWERS[name], weights)
        if not is_plain(*_core.magnitudes(rows.data)[:2]):
            return None
    if weights is None:
        return table if rows.nnz else None
    # Under weights, the core counts what two rows share but does not compare the values.
    return table if weights[rows.indices].any() and (name != "hamming" or np.ptp(rows.data) == 0) else None


def _name_and_weights(table: Table, name: str, options: Mapping[str, Any]) -> tuple[str, FloatArray | None]:
    options = known_options(name, options)
    weights = join_weights(options["w"], table, "w", allow_zero=True) if "w" in options else None
    return plainest_name(name, options), weights


def _standardize(rows: Any, power: int, weights: FloatArray | None) -> None:
    """Divides each feature by its standard deviation, in place. Constant ones are missing, so the others grow."""
    count, width = rows.shape
    # Only a feature without zeros can be constant, or lie so far from 0 that dividing would cost it digits.
    _, first, features, stored = np.unique(rows.indices, return_index=True, return_inverse=True, return_counts=True)
    rows.data -= np.where(stored == count, rows.data[first], 0)[features]
    rows.eliminate_zeros()
    if not rows.nnz:
        return
    varying, features, stored = np.unique(rows.indices, return_inverse=True, return_counts=True)
    means = np.bincount(features, rows.data) / count
    squares = np.bincount(features, np.square(rows.data - means[features])) + (count - stored) * np.square(means)
    share = len(varying) / width if weights is None else weights[varying].sum() / weights.sum()
    rows.data /= (np.sqrt(squares / (count - 1)) * (math.pow(share, 1 / power) or 1))[features]


def row_ranges(rows: Any) -> tuple[Any, Any]:
    """The least and the greatest value of each row."""
    return rows.min(axis=1).toarray().ravel(), rows.max(axis=1).toarray().ravel()


def used_columns(rows: Any) -> Any:
    """A few rows in dense form, with the columns that they use and one that is empty."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    return type(rows)((rows.data, columns, rows.indptr), shape=(rows.shape[0], len(used) + 1)).toarray()


def sparse_metric(table: Table, name: str, options: Mapping[str, Any], threads: int) -> _core.Dissimilarities:
    """The core's metric `name` over what `sparse_table` gave for it."""
    rows: Any = table.values
    name, weights = _name_and_weights(table, name, options)
    if weights is not None and not weights.all():
        rows, weights = rows[:, np.flatnonzero(weights)].sorted_indices(), weights[weights > 0]
    width, columns = rows.shape[1], rows.indices
    if weights is None and width > rows.nnz:  # Hashed features and fingerprints can have billions of empty columns.
        columns = np.unique(columns, return_inverse=True)[1]
    starts, columns = rows.indptr.astype(np.int64, copy=False), columns.astype(np.int32, copy=False)
    return _core.sparse_metric(
        starts, columns, rows.data, width, name, np.empty(0) if weights is None else weights, threads
    )


def _rows_with(rows: Any, test: Any) -> Any:
    flagged = np.zeros(rows.shape[0], dtype=bool)
    flagged[np.searchsorted(rows.indptr, np.flatnonzero(test(rows.data)), side="right") - 1] = True
    return flagged
