"""The checks of a linkage matrix, and of arguments that others overrule."""

from __future__ import annotations

import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import ClusterWarning
from scipy.spatial.distance import num_obs_y

from fasthclust import _core
from fasthclust._input import as_floats
from fasthclust._tree import Tree, TreeLike


def checked(Z: TreeLike, *, counts: bool = True) -> _core.Hierarchy:
    """Unlike a `Tree`, this allows infinite heights, as SciPy does."""
    return Z.nodes if isinstance(Z, Tree) else _core.Hierarchy(as_floats(Z, "A linkage matrix"), counts)


def warn_unused(reason: str, **given: bool) -> None:
    """SciPy takes these arguments and ignores them. Programs that pass them must keep running, but should hear it."""
    if names := [f"{name}=" for name, is_given in given.items() if is_given]:
        warnings.warn(f"No effect {reason}: {', '.join(names)}.", ClusterWarning, stacklevel=3)


def is_valid_linkage(Z: TreeLike, warning: bool = False, throw: bool = False, name: str | None = None) -> bool:
    """Whether `Z` is a float64 linkage matrix of one tree, with the right counts and no negative or NaN height.

    Parameters
    ----------
    Z : array_like
    warning, throw : bool
        Whether to explain a fault in a `ClusterWarning`, or in an exception.
    name : str, optional
        What the explanation calls the matrix.

    Examples
    --------
    >>> is_valid_linkage([[0, 1, 0.5, 2]]), is_valid_linkage([[0, 0, 0.5, 2]])
    (True, False)
    """
    try:
        matrix = np.asanyarray(Z)
        if matrix.dtype != np.float64:
            raise TypeError(f"A linkage matrix must contain doubles (float64), not {matrix.dtype}.")
        if checked(matrix).lowest < 0:
            raise ValueError(f"Row {matrix[:, 2].argmin()} of the linkage matrix contains negative distances.")
    except (TypeError, ValueError) as error:
        message = f"{name!r}: {error}" if name else str(error)
        if throw:
            raise type(error)(message) from None
        if warning:
            warnings.warn(message, ClusterWarning, stacklevel=2)
        return False
    return True


def is_monotonic(Z: TreeLike) -> bool:
    """Whether no merge is lower than the one in the row before."""
    heights = checked(Z).heights()
    return bool((heights[1:] >= heights[:-1]).all())


def num_obs_linkage(Z: TreeLike) -> int:
    """The number of observations."""
    return checked(Z).leaves


def correspond(Z: TreeLike, Y: ArrayLike) -> bool:
    """Whether the tree and the condensed distances `Y` have the same number of observations."""
    return bool(num_obs_linkage(Z) == num_obs_y(Y))
