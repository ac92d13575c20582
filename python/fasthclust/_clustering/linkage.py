"""Agglomerative clustering by SciPy's conventions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fasthclust import _core
from fasthclust._clustering.connectivity import along_edges
from fasthclust._clustering.methods import GEOMETRIC_METHODS, METHODS, check_method
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import PLAIN_METRICS, Metric, Source, as_source, metric_name
from fasthclust._engines import check_engine, opened
from fasthclust._input import FloatArray, chosen_matrix
from fasthclust._tree import optimal_leaf_order

_PLAIN_METRICS: dict[str, dict[Metric, str]] = {
    method: {None: "euclidean", "euclidean": "euclidean"} if method in GEOMETRIC_METHODS else PLAIN_METRICS
    for method in METHODS
}


def linkage(
    y: Any,
    method: str = "single",
    metric: Metric = None,
    optimal_ordering: bool = False,
    *,
    connectivity: Any = None,
    absent: float | None = None,
    layer: str | None = None,
    use_rep: str | None = None,
    engine: Any = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> FloatArray:
    """Hierarchical clustering with the merges of ``scipy.cluster.hierarchy.linkage``, ties included.

    Parameters
    ----------
    y : array_like
        Observations in rows, a condensed vector of dissimilarities, or with ``metric="precomputed"`` a square
        matrix of them. It is never changed.
    method : {"single", "complete", "average", "weighted", "ward", "centroid", "median"}
        The last three need Euclidean distances.
    metric : str or callable, optional
        Any metric of `pdist`, or ``"precomputed"``. The default is Euclidean, but refuses a table that looks like a
        distance matrix. A condensed vector needs none.
    optimal_ordering : bool
        Whether to flip branches so that the distances between neighbouring leaves have the least sum.
    connectivity : matrix, callable or "adjacent", optional
        Which observations are neighbours: the entries that are not zero in a sparse or dense square matrix, or in the
        one that a function makes from the table. ``"adjacent"`` connects each row to the next, and keeps the leaves in
        input order. Only clusters with neighbouring members merge, the cheapest first, until each component of the
        graph is one cluster. For Ward, single, complete and average linkage.
    absent : float, optional
        With ``metric="precomputed"`` and a sparse matrix, the distance of every pair that is not stored.
    engine : distributed.Client, str or torch.device, optional
        A Dask cluster, or a PyTorch device such as ``"cuda"``, that does most of the work on a very large table with
        many features. The tree is the same. For Euclidean, squared Euclidean, cosine, correlation and Spearman
        distances.
    layer, use_rep, threads, progress, **options
        As for `pdist`.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        The linkage matrix. Row i holds the ids of two clusters, their distance and their joint size. Observations
        have the ids below n, and row i makes cluster n + i.

    See Also
    --------
    hclust : Keeps labels, allows missing values and follows R.

    References
    ----------
    D. Müllner (2011), Modern hierarchical, agglomerative clustering algorithms, arXiv:1109.2378.

    Examples
    --------
    >>> import fasthclust as fh
    >>> fh.linkage([[0], [1], [5]], "average")
    array([[0. , 1. , 1. , 2. ],
           [2. , 3. , 4.5, 3. ]])
    """
    y = chosen_matrix(y, layer, use_rep)
    # At 30 rows, the general way in would take longer than the clustering. This one takes at most 500 rows, too few
    # to need a progress bar or advice on memory.
    if (
        threads is None
        and progress is None
        and connectivity is None
        and absent is None
        and engine is None
        and not (options or optimal_ordering)
    ):
        try:
            name = _PLAIN_METRICS[method].get(metric)
        except (KeyError, TypeError):  # The general way says what is wrong with the method or the metric.
            name = None
        if name and (Z := _core.plain_linkage(y, method, name)) is not None:
            return Z

    check_method(method)
    check_engine(engine, connectivity)
    source = as_source(
        y,
        metric,
        like_r=False,
        method=method,
        options={**options, "absent": absent},
        threads=threads,
        progress=progress,
    )
    if source.table:
        check_metric_suits(method, metric)
    if connectivity is None:
        Z = agglomerate(source, method, engine=engine, threads=threads, progress=progress)
    elif optimal_ordering and isinstance(connectivity, str):
        raise ValueError(
            'connectivity="adjacent" keeps the leaves in input order, so it cannot go with optimal_ordering.'
        )
    else:
        Z = along_edges(source, method, connectivity, threads=threads, progress=progress).Z
    return optimal_leaf_order(Z, source, threads, progress) if optimal_ordering else Z


def check_metric_suits(method: str, metric: Metric) -> None:
    """SciPy's rule for observations."""
    if method in GEOMETRIC_METHODS and metric_name(metric) != "euclidean":
        raise ValueError(
            f"Method {method!r} requires the distance metric to be Euclidean, not {metric_name(metric)}. "
            "To apply its formula to other distances all the same, pass their condensed vector."
        )


def agglomerate(
    source: Source,
    method: str,
    *,
    r_ties: bool = False,
    members: FloatArray | None = None,
    engine: Any = None,
    threads: int | None,
    progress: Progress,
) -> FloatArray:
    """The linkage matrix by one of the core's methods."""
    with opened(engine) as ready, clustering(source, progress) as (native, report):
        return _core.linkage(native, method, r_ties, members, thread_count(threads), report, ready)


@contextmanager
def clustering(source: Source, progress: Progress) -> Iterator[tuple[_core.Dissimilarities, Reporter]]:
    """What the core needs for a clustering. Its errors name the pair at fault, or what would fit in memory."""
    try:
        with source as native, Reporter(progress, "Clustering") as report:
            yield native, report
    except MemoryError as error:
        raise MemoryError(
            f"{str(error).rstrip('.')}. Clustering {source.size:,} observations needs no distance matrix if you pass "
            "the observations, without missing values, and use: single linkage; Ward, centroid or median linkage on "
            "Euclidean distances; or complete, average or weighted linkage on Euclidean, squared Euclidean, cosine, "
            "correlation or Spearman distances. For the clusters under a small height, use fasthclust.clusters."
        ) from None
