"""Statistics of each merge, from the merges below it."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import is_valid_im

from fasthclust import _core
from fasthclust._input import FloatArray, as_floats
from fasthclust._tree import TreeLike
from fasthclust.hierarchy._checks import checked


def inconsistency(nodes: _core.Hierarchy, depth: float) -> FloatArray:
    if not (depth >= 0 and depth == np.floor(depth)):
        raise ValueError(f"The depth must be a nonnegative integer, not {depth!r}.")
    return nodes.inconsistent(int(min(depth, nodes.leaves)))


def checked_statistics(R: ArrayLike) -> FloatArray:
    statistics = as_floats(R, "R").astype(np.float64, copy=False)
    is_valid_im(statistics, throw=True, name="R")
    return statistics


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
    return inconsistency(checked(Z), d)


def maxdists(Z: TreeLike) -> FloatArray:
    """For each merge, the greatest height among it and the merges below it.

    Examples
    --------
    >>> maxdists([[0, 1, 2, 2], [2, 3, 1, 3]])
    array([2., 2.])
    """
    nodes = checked(Z, counts=False)
    return nodes.subtree_maxima(nodes.heights())


def maxRstat(Z: TreeLike, R: ArrayLike, i: int) -> FloatArray:
    """As `maxdists`, for column `i` of the result `R` of `inconsistent`."""
    nodes, statistics = checked(Z, counts=False), checked_statistics(R)
    if not isinstance(i, int | np.integer):
        raise TypeError(f"The column i must be an integer, not {i!r}.")
    if not 0 <= i <= 3:
        raise ValueError(f"The column i must be from 0 to 3, not {i}.")
    if len(statistics) != nodes.leaves - 1:
        raise ValueError(f"R has {len(statistics)} rows, but the linkage matrix has {nodes.leaves - 1}.")
    return nodes.subtree_maxima(statistics[:, int(i)])


def maxinconsts(Z: TreeLike, R: ArrayLike) -> FloatArray:
    """As `maxdists`, for the inconsistency: the last column of the result `R` of `inconsistent`."""
    return maxRstat(Z, R, 3)
