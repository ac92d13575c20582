"""The table that a method of validation resamples, and the numbers of clusters that it allows."""

from __future__ import annotations

from typing import Any

import numpy as np

from fasthclust._distances import Distances, Metric, metric_name
from fasthclust._distances.gower import gower_table
from fasthclust._distances.sparse import row_ranges, sparse_table
from fasthclust._input import Axis, Numbers, Table, as_table, read_numbers
from fasthclust._input.arguments import whole_number
from fasthclust._input.arrays import require_dense_room
from fasthclust._input.kinds import is_sparse
from fasthclust._input.resemblance import matrix_kind, refuse_matrix
from fasthclust._input.table import oriented

_USUAL_MAX_K = 10
_BYTES_PER_VALUE = 40.0  # for the table and the four copies that its principal components take


def read_observations(
    data: Any, metric: Metric, of: Axis, scale: bool, label_column: Any, why: str, *, sparse: bool = False
) -> Table:
    """The table that is to be resampled, without features that have no values, as constant ones once scaled.

    With `sparse`, a sparse matrix stays so if the metric allows. Its features are then scaled but not centred.
    """
    if isinstance(data, Distances):
        raise TypeError(f"{why}, so it needs the table of observations, and not their distances.")
    numbers = read_numbers(data, label_column, narrow=True, sparse=True)
    if is_sparse(numbers.values):
        table = oriented(numbers, of, data.noun if isinstance(data, Table) else "row")
        if sparse and (kept_sparse := _kept_sparse(table, metric, scale)):
            return kept_sparse
        require_dense_room(numbers.values, _BYTES_PER_VALUE, why)
    table = as_table(data if isinstance(data, Table) else numbers, of=of, scale=scale)
    if metric == "precomputed" or (metric is None and matrix_kind(read_numbers(table), 0)):
        raise ValueError(
            f"{why}, so it needs the table of observations, but the data looks like a distance matrix. "
            'If its rows are the observations, pass metric="euclidean".'
        )
    if metric_name(metric) == "gower" and (gower_table(data, of, label_column).values < 0).any():
        raise ValueError(
            f"{why}, and so cannot leave out flags that are false, as gower does. Convert them to numbers."
        )
    if not table.has_missing:
        return table
    kept = np.flatnonzero(~np.isnan(table.values).all(axis=0))
    if not len(kept):
        raise ValueError("Every feature is missing" + (" or constant." if scale else "."))
    return as_table(table._replace(values=table.values[:, kept], feature_labels=None))


def _kept_sparse(table: Table, metric: Metric, scale: bool) -> Table | None:
    if metric == "precomputed" or not isinstance(scale, bool | np.bool_):
        return None
    if metric is None:
        refuse_matrix(Numbers(*table[:3]), 0, any_kind=True)
    if scale:
        matrix: Any = table.values
        low, high = row_ranges(matrix.T.tocsr())
        table = table._replace(values=matrix.tocsr()[:, np.flatnonzero(low != high)], feature_labels=None)
    return sparse_table(table, metric_name(metric), allow_missing=True, scale=scale, options={})


def require_complete(table: Table, who: str) -> None:
    if table.has_missing:
        lacking = table.name(np.isnan(table.values).any(axis=1))
        raise ValueError(f"{who} needs complete data, but values are missing in {lacking}. Drop or impute them.")


def cluster_counts(max_k: int | None, count: int, most: int, why: str) -> range:
    """The values of k to try on `count` observations, where `most` is the largest that makes sense."""
    if most < 2:
        raise ValueError(f"{count} observations are too few: {why}.")
    if max_k is None:
        max_k = min(_USUAL_MAX_K, max(2, count // 3), most)
    if whole_number(max_k, "max_k", 2) > most:
        raise ValueError(f"max_k is {max_k:,}, but with {count:,} observations it can be at most {most:,}: {why}.")
    return range(1, max_k + 1)
