"""Flat clusters by SciPy's conventions."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._clustering.linkage import agglomerate
from fasthclust._clustering.methods import check_method
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Metric, as_source
from fasthclust._input import FloatArray, as_floats, read_numbers
from fasthclust._tree import TreeLike, cutting
from fasthclust.hierarchy._checks import checked, warn_unused
from fasthclust.hierarchy._statistics import checked_statistics, inconsistency

_CRITERIA = ("inconsistent", "distance", "maxclust", "monocrit", "maxclust_monocrit")


def _check_criterion(criterion: str) -> None:
    if criterion not in _CRITERIA:
        raise ValueError(f"Invalid cluster formation criterion: {criterion}. Choose from: {', '.join(_CRITERIA)}.")


def _values(nodes: _core.Hierarchy, criterion: str, depth: int, R: Any, monocrit: Any) -> FloatArray:
    """The criterion's value for each merge."""
    if criterion in ("distance", "maxclust"):
        return nodes.heights()
    if criterion != "inconsistent":
        name, values = "monocrit", as_floats(monocrit, "monocrit")
    elif R is None:
        return inconsistency(nodes, depth)[:, 3]
    else:
        name, values = "R", checked_statistics(R)[:, 3]
    if values.shape != (nodes.leaves - 1,) or np.isnan(values).any():
        raise ValueError(
            f"The criterion {criterion!r} needs {name}= for each of the {nodes.leaves - 1} merges, without NaN."
        )
    return values


def fcluster(
    Z: TreeLike,
    t: float,
    criterion: str = "inconsistent",
    depth: int = 2,
    R: ArrayLike | None = None,
    monocrit: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """Flat clusters, numbered from 1 as SciPy numbers them.

    Parameters
    ----------
    Z : linkage matrix or Tree
    t : float
        The threshold, or for the two "maxclust" criteria the greatest number of clusters.
    criterion : {"inconsistent", "distance", "maxclust", "monocrit", "maxclust_monocrit"}
        A cluster is a largest subtree in which no merge has an inconsistency above `t` ("inconsistent") or a height
        above `t` ("distance"), or whose top merge has a `monocrit` of at most `t` ("monocrit"). "maxclust" and
        "maxclust_monocrit" search for the threshold on height or `monocrit` that gives at most `t` clusters.
    depth, R
        The depth for `inconsistent`, or its result.
    monocrit : array_like of shape (n - 1,), optional
        A value for each merge that does not fall towards the root.

    Examples
    --------
    >>> fcluster([[0, 1, 1, 2], [2, 3, 3, 3]], 2, "maxclust")
    array([1, 1, 2], dtype=int32)
    """
    nodes = checked(Z)
    _check_criterion(criterion)
    warn_unused(
        f"with criterion={criterion!r}",
        depth=depth != 2 and criterion != "inconsistent",
        R=R is not None and criterion != "inconsistent",
        monocrit=monocrit is not None and "monocrit" not in criterion,
    )
    values, t = _values(nodes, criterion, depth, R, monocrit), float(t)
    if "monocrit" not in criterion:
        values = nodes.subtree_maxima(values)
    if np.isnan(t):
        raise ValueError("The threshold t is NaN.")
    if "maxclust" not in criterion:
        return nodes.flat_clusters(values, threshold=t)
    if t < 1:
        raise ValueError(f"With {criterion!r}, t is a number of clusters and must be at least 1, not {t:g}.")
    if t >= nodes.leaves:
        return np.arange(1, nodes.leaves + 1, dtype=np.int32)
    return nodes.flat_clusters(values, most=int(t))


def fclusterdata(
    X: Any,
    t: float,
    criterion: str = "inconsistent",
    metric: Metric = None,
    depth: int = 2,
    method: str = "single",
    R: ArrayLike | None = None,
    *,
    threads: int | None = None,
    progress: Progress = None,
) -> NDArray[np.int32]:
    """`linkage` on the rows of `X` and then `fcluster`. Any method goes with any metric.

    Examples
    --------
    >>> fclusterdata([[0], [1], [5]], 2, "distance")
    array([1, 1, 2], dtype=int32)
    """
    check_method(method)
    _check_criterion(criterion)
    numbers = read_numbers(X, sparse=True)
    if numbers.values.ndim != 2:
        raise TypeError("The observation matrix X must be an n by m array, with two dimensions.")
    source = as_source(
        X if metric == "precomputed" else numbers, metric, like_r=False, threads=threads, progress=progress
    )
    return fcluster(agglomerate(source, method, threads=threads, progress=progress), t, criterion, depth, R)


def cut_tree(
    Z: TreeLike,
    n_clusters: ArrayLike | None = None,
    height: ArrayLike | None = None,
    *,
    threads: int | None = None,
    progress: Progress = None,
) -> NDArray[np.int64]:
    """A column of clusters, numbered from 0 by first appearance, for each cut.

    Parameters
    ----------
    Z : linkage matrix or Tree
    n_clusters, height : number or list of numbers, optional
        The cuts. Merges at exactly `height` are not applied. With neither, every cut from n clusters to one.
    threads, progress
        As in `linkage`.

    Examples
    --------
    >>> cut_tree([[0, 2, 1, 2], [1, 3, 3, 3]], [2, 3]).T
    array([[0, 1, 0],
           [0, 1, 2]])
    """
    nodes = checked(Z)
    if n_clusters is not None and height is not None:
        raise ValueError("Give n_clusters or height, not both.")
    if n_clusters is not None:
        at_most_all = np.minimum(as_floats(n_clusters, "n_clusters"), nodes.leaves)
        merges = cutting.merges_for_clusters(nodes, at_most_all, "n_clusters")
    elif height is not None:
        merges = cutting.merges_for_heights(nodes, height, "height", inclusive=False)
    else:
        merges = np.arange(nodes.leaves)
    with Reporter(progress, "Cutting") as report:
        return nodes.cut(merges.ravel(), 1, True, thread_count(threads), report).T


def leaders(Z: TreeLike, T: ArrayLike) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The top node of each flat cluster, and that cluster's number.

    `T` holds each observation's cluster as int32, as `fcluster` gives it. Every cluster must be a whole subtree.

    Examples
    --------
    >>> Z = [[0, 1, 1, 2], [2, 3, 3, 3]]
    >>> leaders(Z, fcluster(Z, 2, "maxclust"))
    (array([2, 3], dtype=int32), array([2, 1], dtype=int32))
    """
    nodes, clusters = checked(Z), np.asarray(T)
    if clusters.dtype != np.int32:
        raise TypeError(f"T must be an array of int32, as fcluster gives it, not of {clusters.dtype}.")
    if clusters.shape != (nodes.leaves,):
        raise ValueError(f"T needs a cluster for each of {nodes.leaves} observations, but has shape {clusters.shape}.")
    least = nodes.reduce(clusters, "min")
    is_pure, parents = least == nodes.reduce(clusters, "max"), nodes.parents()
    tops = np.flatnonzero(is_pure & ((parents < 0) | ~is_pure[parents]))
    numbers = np.sort(least[tops])
    if (split := numbers[1:][numbers[1:] == numbers[:-1]]).size:
        raise ValueError(f"T is not a valid assignment vector: cluster {split[0]:.0f} is not one whole subtree.")
    # SciPy lists them from the left, as a depth-first walk leaves their parents.
    begins, above = nodes.begins(), parents[tops]
    tops = tops[np.lexsort((begins[tops], above, begins[above] + nodes.sizes()[above]))]
    return tops.astype(np.int32), least[tops].astype(np.int32)


def is_isomorphic(T1: ArrayLike, T2: ArrayLike) -> bool:
    """Whether two flat clusterings are the same but for the numbers of their clusters.

    Examples
    --------
    >>> is_isomorphic([1, 1, 2], [7, 7, 3]), is_isomorphic([1, 2, 3, 4], [1, 2, 1, 2])
    (True, False)
    """
    first, second = np.asarray(T1), np.asarray(T2)
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError(f"T1 and T2 must be vectors of one length, but have shapes {first.shape} and {second.shape}.")
    order = first.argsort()
    first, second = first[order], second[order]
    begins = np.ones(len(first), dtype=bool)
    begins[1:] = first[1:] != first[:-1]
    partners = np.sort(second[begins])
    return bool((begins[1:] == (second[1:] != second[:-1])).all() and (partners[1:] != partners[:-1]).all())
