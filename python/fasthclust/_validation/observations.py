"""The table that a method of validation resamples, and the numbers of clusters that it allows."""

from __future__ import annotations

from typing import Any

import numpy as np

from fasthclust._distances import Distances, Metric, metric_name
from fasthclust._distances.gower import gower_table
from fasthclust._input import Axis, Table, as_table, read_numbers
from fasthclust._input.arguments import whole_number
from fasthclust._input.resemblance import matrix_kind

_USUAL_MAX_K = 10


def read_observations(data: Any, metric: Metric, of: Axis, scale: bool, label_column: Any, why: str) -> Table:
    """The table that is to be resampled, without features that have no values, as constant ones once scaled."""
    if isinstance(data, Distances):
        raise TypeError(f"{why}, so it needs the table of observations, and not their distances.")
    table = as_table(data, of=of, scale=scale, label_column=label_column)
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
