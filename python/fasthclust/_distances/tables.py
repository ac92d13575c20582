"""A container as the table that a metric reads: float64, a narrower type, mixed columns, or rows of any type."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from fasthclust._distances.gower import gower_table
from fasthclust._distances.names import Metric, metric_name
from fasthclust._distances.result import Distances
from fasthclust._distances.sparse import sparse_table
from fasthclust._input import Axis, Numbers, Table, as_table, read_numbers
from fasthclust._input.kinds import is_frame, is_scikit_bio_matrix, is_sparse
from fasthclust._input.resemblance import refuse_matrix
from fasthclust._input.table import oriented, read_values

_MADE_FOR_GAPS = ("gower", "nan_euclidean")
_READ_IN_ANY_TYPE = ("euclidean", "sqeuclidean", "cosine", "correlation")  # unless there are weights or gaps


def read_for(metric: Metric, data: Any, label_column: Any) -> Numbers:
    """What a container holds, in the types that a metric takes."""
    if callable(metric) or _is_gower(metric):
        return read_values(data, label_column)
    return read_numbers(data, label_column, narrow=True, sparse=True)


def table_for(
    metric: Metric,
    data: Any,
    threads: int,
    *,
    like_r: bool,
    options: Mapping[str, Any],
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
) -> Table:
    """Reads and checks a table. `like_r` allows missing values, and lets no kind of matrix pass without a metric."""
    name = metric_name(metric)
    if name == "gower":
        if scale:
            raise ValueError("scale= has no effect on gower, which divides each feature by its range. Omit it.")
        return gower_table(data, of, label_column)
    numbers = read_for(metric, data, label_column)
    if metric is None:
        refuse_matrix(numbers, threads, any_kind=like_r)
    noun = data.noun if isinstance(data, Table) else "row"
    if is_sparse(numbers.values) and isinstance(scale, bool | np.bool_):
        table = sparse_table(oriented(numbers, of, noun), name, allow_missing=like_r, scale=scale, options=options)
        if table is not None:
            return table
    is_converted = _is_scipys(metric) and numbers.values.dtype != bool  # as SciPy does for its own functions
    if callable(metric) and scale is False and not is_converted:
        return oriented(numbers, of, noun)
    return as_table(
        data if isinstance(data, Table) else numbers,
        of=of,
        scale=scale,
        allow_missing=like_r or name in _MADE_FOR_GAPS,
        narrow=name in _READ_IN_ANY_TYPE and not options,
    )


def holds_observations(data: Any) -> bool:
    """Whether data without a named metric is a table, of any columns. A square matrix of pairs is refused."""
    if isinstance(data, Distances) or is_scikit_bio_matrix(data):
        return False
    try:
        numbers = read_numbers(data, narrow=True, sparse=True)
    except ValueError:
        if not is_frame(data):
            raise
        return True
    refuse_matrix(numbers, 0, any_kind=True)
    return numbers.values.ndim != 1


def by_name(metric: Metric) -> Metric:
    """A function of SciPy's that needs an estimate from the table as its name, and any other metric as it is."""
    name = getattr(metric, "__name__", None)
    return name if name in ("seuclidean", "mahalanobis") and _is_scipys(metric) else metric


def _is_scipys(metric: Metric) -> bool:
    return getattr(metric, "__module__", None) == "scipy.spatial.distance"


def _is_gower(metric: Metric) -> bool:
    return isinstance(metric, str) and metric.lower() == "gower"
