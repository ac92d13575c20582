"""All pairwise distances, by SciPy's conventions and by R's."""

from __future__ import annotations

import math
from typing import Any

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances.names import PLAIN_METRICS, Metric
from fasthclust._distances.result import Distances
from fasthclust._distances.source import as_source, is_precomputed, measure
from fasthclust._distances.tables import by_name, read_for, table_for
from fasthclust._input import Axis, FloatArray, Table, chosen_matrix
from fasthclust._input.kinds import is_frame, is_series
from fasthclust._input.matrix import condensed_pair
from fasthclust._input.table import as_feature


def pdist(
    X: Any,
    metric: Metric = "euclidean",
    *,
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> FloatArray:
    """The distances between all pairs of rows, as ``scipy.spatial.distance.pdist`` gives them.

    Parameters
    ----------
    X : table
        Observations in rows. Only ``"gower"``, ``"nan_euclidean"`` and a function take missing values.
    metric : str or callable
        One of SciPy's names or aliases; ``"spearman"``, ``"bicor"``, ``"gower"``, ``"haversine"`` or
        ``"nan_euclidean"``; or a function of two rows, which gets them in their own type.
    layer, use_rep
        As for `dist`.
    threads : int, optional
        By default, as many as this process may use.
    progress : bool or callable, optional
        True shows a bar, False nothing, and a callable gets the share that is done. By default a long call shows a
        bar in a terminal or a notebook.
    **options
        The metric's ``p``, ``w``, ``V`` or ``VI``, or the keyword arguments of a callable.

    Returns
    -------
    ndarray
        The condensed float64 vector. An undefined pair is NaN.

    See Also
    --------
    dist : Keeps labels and allows missing values.

    Examples
    --------
    >>> import fasthclust as fh
    >>> fh.pdist([[0, 0], [3, 0], [0, 4]])
    array([3., 4., 5.])
    """
    X = chosen_matrix(X, layer, use_rep)
    if threads is None and progress is None and not options and isinstance(metric, str) and metric in PLAIN_METRICS:
        distances = _core.plain_condensed(X, PLAIN_METRICS[metric])
        if distances is not None:
            return distances
    workers = thread_count(threads)
    metric = "euclidean" if metric is None else by_name(metric)
    table = table_for(metric, X, workers, like_r=False, options=options)
    source = measure(table, metric, options, False, workers, progress, allow_undefined=True)
    with Reporter(progress, "Distances") as report:
        return _core.condensed(source.native, workers, report)


def dist(
    data: Any,
    metric: Metric = None,
    *,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Distances:
    """Labelled distances between the rows or the columns of a table, as R's ``dist`` gives them.

    Each pair is measured on the features that both have, and sums are scaled up for those left out. A pair that
    cannot be measured is an error.

    Parameters
    ----------
    data : table
        An array, a pandas, polars or Arrow data frame, a sparse matrix or an AnnData object. A vector or a Series
        is one feature.
    metric : str or callable, optional
        R's ``"euclidean"``, ``"maximum"``, ``"manhattan"``, ``"canberra"``, ``"binary"`` or ``"minkowski"``;
        ``"pearson"`` or ``"spearman"`` for one minus the correlation; or any metric of `pdist`. With
        ``"precomputed"`` the data is a square matrix of dissimilarities, or one triangle of it; a sparse one takes
        ``absent=``, as in `linkage`. The default is Euclidean, but refuses a table that looks like a matrix of
        distances or similarities.
    of : {"rows", "columns"}
        Where the observations are.
    scale : bool
        Whether to give each feature mean 0 and standard deviation 1 first. A constant one counts as missing.
    label_column : optional
        The column of a data frame that holds the labels of its rows.
    layer, use_rep : str, optional
        For AnnData, the name of a layer, or of an embedding in ``.obsm``, to measure in place of ``.X``.
    threads, progress, **options
        As for `pdist`.

    Returns
    -------
    Distances

    Examples
    --------
    >>> import fasthclust as fh
    >>> fh.dist([[1, 2, 3], [2, float("nan"), 4]], "manhattan").values
    array([3.])
    """
    data = chosen_matrix(data, layer, use_rep)
    workers, metric = thread_count(threads), by_name(metric)
    if is_precomputed(data, metric):
        source = as_source(
            data, metric, of=of, scale=scale, label_column=label_column, options=options, threads=threads
        )
    elif isinstance(data, Distances):
        raise TypeError("These are distances already. For the distances between their rows, pass data.square().")
    else:
        table = table_for(
            metric,
            _as_columns(data, metric),
            workers,
            like_r=True,
            options=options,
            of=of,
            scale=scale,
            label_column=label_column,
        )
        source = measure(table, metric, options, True, workers, progress, scaled=scale)
    with Reporter(progress, "Distances") as report:
        values = _core.condensed(source.native, workers, report)
    worst = int(values.argmax())  # the first NaN, if there is one
    if not math.isfinite(values[worst]):
        raise source.refusal(*condensed_pair(source.size, worst), values[worst])
    return Distances(values, source.labels, source.metric, source.options)


def _as_columns(data: Any, metric: Metric) -> Any:
    """A vector or a Series as one column, and a table as it is."""
    if is_series(data):
        return data.to_frame()
    return data if is_frame(data) or isinstance(data, Table) else as_feature(read_for(metric, data, None), data)
