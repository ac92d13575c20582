"""Flat clusters by SciPy's conventions."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.hierarchy import is_valid_im

from fasthclust import _core
from fasthclust._clustering.linkage import agglomerate
from fasthclust._clustering.methods import check_method
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Metric, as_source
from fasthclust._input import FloatArray, as_floats, read_numbers
from fasthclust._tree import TreeLike, cutting
from fasthclust.hierarchy._checks import checked, warn_unused

_CRITERIA = ("inconsistent", "distance", "maxclust", "monocrit", "maxclust_monocrit")


def _inconsistent(nodes: _core.Hierarchy, depth: float) -> FloatArray:
    if not (depth >= 0 and depth == np.floor(depth)):
        raise ValueError(f"The depth must be a nonnegative integer, not {depth!r}.")
    return nodes.inconsistent(int(min(depth, nodes.leaves)))


def inconsistent(Z: TreeLike, d: int = 2) -> FloatArray:
    """How much each merge stands out among the merges in the `d` levels from it downwards.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        The mean, standard deviation and number of those heights, and the merge's own height as a z-score among them.

    Examples
    --------
    >>> inconsistent([[0, 1, 1, 2], [2, 3, 3, 3]]).round(2)
    array([[1.  , 0.  , 1.  , 0.  ],
           [2.  , 1.41, 2.  , 0.71]])
    """
    return _inconsistent(checked(Z), d)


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
        return _inconsistent(nodes, depth)[:, 3]
    else:
        statistics = as_floats(R, "R").astype(np.float64, copy=False)
        is_valid_im(statistics, throw=True, name="R")
        name, values = "R", statistics[:, 3]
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
    values, maxima, t = _values(nodes, criterion, depth, R, monocrit), "monocrit" not in criterion, float(t)
    if np.isnan(t):
        raise ValueError("The threshold t is NaN.")
    if "maxclust" not in criterion:
        return nodes.flat_clusters(values, maxima, threshold=t)
    if t < 1:
        raise ValueError(f"With {criterion!r}, t is a number of clusters and must be at least 1, not {t:g}.")
    if t >= nodes.leaves:
        return np.arange(1, nodes.leaves + 1, dtype=np.int32)
    return nodes.flat_clusters(values, maxima, most=int(t))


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
