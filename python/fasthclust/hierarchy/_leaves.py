"""The order of the leaves, and the distances between them along the tree."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._control import Progress
from fasthclust._distances import Metric, as_source
from fasthclust._input import FloatArray
from fasthclust._tree import Tree, TreeLike, cophenetic, optimal_leaf_order
from fasthclust.hierarchy._checks import checked


def leaves_list(Z: TreeLike) -> NDArray[np.int32]:
    """The observations from left to right.

    Examples
    --------
    >>> leaves_list([[0, 2, 1, 2], [1, 3, 3, 3]])
    array([1, 0, 2], dtype=int32)
    """
    return checked(Z).leaf_order().astype(np.int32)


def optimal_leaf_ordering(
    Z: TreeLike, y: Any, metric: Metric = None, *, threads: int | None = None, progress: Progress = None
) -> FloatArray:
    """The linkage matrix with children swapped so that neighbouring leaves have the least sum of distances.

    `y`, `metric`, `threads` and `progress` are as in `linkage`. See `Tree.optimal_order`.

    Examples
    --------
    >>> leaves_list(optimal_leaf_ordering([[0, 1, 1, 2], [2, 3, 3, 3]], [[0], [1], [4]]))
    array([2, 1, 0], dtype=int32)
    """
    nodes = checked(Z)
    source = as_source(y, metric, like_r=False, threads=threads, progress=progress)
    if isinstance(Z, Tree):
        return np.asarray(Z.optimal_order(source, threads=threads, progress=progress))
    return optimal_leaf_order(nodes.linkage(), source, threads, progress)


def cophenet(Z: TreeLike, Y: Any = None, *, threads: int | None = None, progress: Progress = None) -> Any:
    """The height at which each pair of observations is joined, as a condensed vector.

    Given the condensed distances `Y` too, it returns Pearson's correlation between the two, and then that vector.

    Examples
    --------
    >>> cophenet([[0, 2, 1, 2], [1, 3, 3, 3]])
    array([3., 1., 3.])
    """
    nodes = checked(Z)
    if Y is None:
        return cophenetic.distances(nodes, threads, progress)
    if np.ndim(Y) != 1:
        raise ValueError(f"Y must be a condensed distance matrix, with one dimension, but has shape {np.shape(Y)}.")
    source = as_source(Y, like_r=False)
    if isinstance(Z, Tree):
        correlation = Z.cophenetic_correlation(source, threads=threads, progress=progress)
    else:
        correlation = cophenetic.correlation(nodes, source, threads, progress)
    return np.float64(correlation), cophenetic.distances(nodes, threads, progress)
