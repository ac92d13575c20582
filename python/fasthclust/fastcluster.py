"""The functions of the fastcluster package: write ``from fasthclust import fastcluster`` in place of importing it.

Ties are broken as in SciPy.
"""

from __future__ import annotations

from typing import Any

from fasthclust._clustering import linkage as _linkage
from fasthclust._clustering.methods import GEOMETRIC_METHODS, check_method
from fasthclust._control import Progress
from fasthclust._distances import Metric, as_source, metric_name
from fasthclust._input import FloatArray, as_table, read_numbers
from fasthclust._input.table import oriented

__all__ = ["average", "centroid", "complete", "linkage", "linkage_vector", "median", "single", "ward", "weighted"]

_EXTRA_ARGUMENTS = {"minkowski": "p", "seuclidean": "V", "mahalanobis": "VI"}


def linkage(
    X: Any,
    method: str = "single",
    metric: Metric = None,
    preserve_input: bool = True,
    *,
    threads: int | None = None,
    progress: Progress = None,
) -> FloatArray:
    """The linkage matrix of observations or of a condensed vector.

    Unlike `fasthclust.linkage`, it applies Ward, centroid and median linkage to any metric. `preserve_input` has no
    effect: the input is never changed.

    Examples
    --------
    >>> from fasthclust import fastcluster
    >>> fastcluster.linkage([[0], [1], [5]], "complete")[:, 2]
    array([1., 5.])
    """
    check_method(method)
    if method not in GEOMETRIC_METHODS or metric in (None, "euclidean"):
        return _linkage.linkage(X, method, metric, threads=threads, progress=progress)
    source = as_source(X, metric, like_r=False, threads=threads, progress=progress)
    return _linkage.agglomerate(source, method, threads=threads, progress=progress)


def linkage_vector(
    X: Any,
    method: str = "single",
    metric: Metric = None,
    extraarg: Any = None,
    *,
    threads: int | None = None,
    progress: Progress = None,
) -> FloatArray:
    """The linkage matrix of observations, by any method.

    `extraarg` is the ``p`` of minkowski, the ``V`` of seuclidean or the ``VI`` of mahalanobis.
    """
    options = {}
    if extraarg is not None:
        if metric_name(metric) not in _EXTRA_ARGUMENTS:
            raise TypeError(f"extraarg applies only to the metrics {', '.join(_EXTRA_ARGUMENTS)}.")
        options[_EXTRA_ARGUMENTS[metric_name(metric)]] = extraarg
    table = oriented(read_numbers(X, narrow=True, sparse=True), "rows")
    if metric == "matching":  # an alias of hamming in SciPy, but a boolean metric here
        table = table._replace(values=as_table(table, allow_missing=False).values != 0)
    return _linkage.linkage(table, method, metric, threads=threads, progress=progress, **options)


def single(D: Any) -> FloatArray:
    """``linkage(D, "single")``."""
    return linkage(D, "single")


def complete(D: Any) -> FloatArray:
    """``linkage(D, "complete")``."""
    return linkage(D, "complete")


def average(D: Any) -> FloatArray:
    """``linkage(D, "average")``."""
    return linkage(D, "average")


def weighted(D: Any) -> FloatArray:
    """``linkage(D, "weighted")``."""
    return linkage(D, "weighted")


def ward(D: Any) -> FloatArray:
    """``linkage(D, "ward")``."""
    return linkage(D, "ward")


def centroid(D: Any) -> FloatArray:
    """``linkage(D, "centroid")``."""
    return linkage(D, "centroid")


def median(D: Any) -> FloatArray:
    """``linkage(D, "median")``."""
    return linkage(D, "median")
