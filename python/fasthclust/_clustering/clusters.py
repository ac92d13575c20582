"""Flat clusters, without the part of the tree that lies above the cut."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._clustering.hclust import hclust
from fasthclust._clustering.linkage import clustering
from fasthclust._clustering.methods import r_method
from fasthclust._control import Progress, thread_count
from fasthclust._distances import Metric, as_source
from fasthclust._engines import check_engine, opened
from fasthclust._input import Axis, annotation, as_floats, chosen_matrix, per_observation


def clusters(
    data: Any,
    method: str = "complete",
    metric: Metric = None,
    *,
    k: int | None = None,
    h: float | None = None,
    of: Axis = "rows",
    scale: bool = False,
    members: Any = None,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    connectivity: Any = None,
    absent: float | None = None,
    engine: Any = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Any:
    """The clusters of ``hclust(data, method, metric).cut(k, h)``, from only the merges that the cut needs.

    Under a small `h`, as when looking for near-duplicates, this takes one pass over the pairs and little memory.

    Parameters
    ----------
    data, method, metric, of, scale, label_column, layer, use_rep, absent, engine, threads, progress, **options
        As for `hclust`.
    members, connectivity
        As for `hclust`. With either, the whole tree is built.
    k : int, optional
        The number of clusters.
    h : float, optional
        The height of the cut. Merges at exactly this height are applied. Centroid and median linkage build the whole
        tree for it, and refuse one with inversions.

    Returns
    -------
    ndarray or Series
        Each observation's cluster, numbered from 1 by first appearance in the input.

    Examples
    --------
    >>> import fasthclust as fh
    >>> fh.clusters([[0], [5], [0.1], [9]], "average", h=1)
    array([1, 2, 1, 3])
    """
    data = chosen_matrix(data, layer, use_rep)
    members = annotation(data, members, of, "members")
    chosen = r_method(method)
    check_engine(engine, connectivity)
    if (k is None) == (h is None):
        raise ValueError("Give either k, a number of clusters, or h, a height.")
    source = as_source(
        data,
        metric,
        of=of,
        scale=scale,
        label_column=label_column,
        method=chosen.name,
        options={**options, "absent": absent},
        threads=threads,
        progress=progress,
    )
    merges, height = cut_limits(source.size, k, h)
    if members is not None or connectivity is not None or (h is not None and chosen.name in ("centroid", "median")):
        tree = hclust(
            source,
            method,
            members=members,
            connectivity=connectivity,
            engine=engine,
            threads=threads,
            progress=progress,
        )
        return tree.cut(k, h, threads=threads)
    core_method = chosen.on_observations if source.table else chosen.on_dissimilarities
    with opened(engine) as ready, clustering(source, progress) as (native, report):
        numbers = _core.clusters(native, core_method, merges, height, thread_count(threads), report, engine=ready)
    return per_observation(numbers, source.labels, "cluster")


def cut_limits(size: int, k: Any, h: Any) -> tuple[int, float]:
    """The most merges that a cut applies, and their greatest height."""
    name, given = ("k", k) if h is None else ("h", h)
    if given is None:
        return size - 1, math.inf
    value = as_floats(given, name)
    if value.ndim or np.isnan(value):
        raise ValueError(f"{name} must be one number, not {given!r}. For several cuts, use hclust(...).cut.")
    if h is not None:
        return size - 1, float(value)
    if not (1 <= value <= size and value == np.floor(value)):
        raise ValueError(f"k must be a whole number from 1 to {size}, the number of observations, not {k!r}.")
    return size - int(value), math.inf
