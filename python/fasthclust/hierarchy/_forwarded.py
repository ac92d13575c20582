"""SciPy's own functions, behind our check of the linkage matrix.

They are bound on import, so that they still reach SciPy's code after someone has patched SciPy's module with ours.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.cluster.hierarchy import from_mlab_linkage as _from_mlab_linkage
from scipy.cluster.hierarchy import is_isomorphic as _is_isomorphic

from fasthclust._input import as_floats
from fasthclust._tree import TreeLike
from fasthclust.hierarchy._checks import checked


def _forward(name: str, *, counts: bool = True, may_be_empty: bool = False) -> Callable[..., Any]:
    function = getattr(scipy_hierarchy, name)

    @functools.wraps(function, assigned=("__name__", "__qualname__"))
    def forwarded(Z: TreeLike, *args: Any, **kwargs: Any) -> Any:
        is_empty = may_be_empty and np.size(Z) == 0
        return function(Z if is_empty else checked(Z, counts=counts).linkage(), *args, **kwargs)

    forwarded.__doc__ = f"``scipy.cluster.hierarchy.{name}``, after a full check of the linkage matrix."
    return forwarded


correspond = _forward("correspond")
is_monotonic = _forward("is_monotonic")
leaders = _forward("leaders")
maxRstat = _forward("maxRstat", counts=False)
maxdists = _forward("maxdists", counts=False)
maxinconsts = _forward("maxinconsts", counts=False)
num_obs_linkage = _forward("num_obs_linkage")
to_mlab_linkage = _forward("to_mlab_linkage", may_be_empty=True)
to_tree = _forward("to_tree")


def from_mlab_linkage(Z: ArrayLike) -> Any:
    """``scipy.cluster.hierarchy.from_mlab_linkage``, after a full check of the matrix."""
    matrix = as_floats(Z, "A MATLAB linkage matrix")
    if matrix.size:
        if matrix.ndim != 2 or matrix.shape[1] != 3:
            raise ValueError(f"A MATLAB linkage matrix has 3 columns, but this has shape {matrix.shape}.")
        checked(np.pad(matrix - [1, 1, 0], [(0, 0), (0, 1)]), counts=False)
    return _from_mlab_linkage(matrix)


def is_isomorphic(T1: ArrayLike, T2: ArrayLike) -> bool:
    """Whether two flat clusterings are the same but for the numbers of their clusters.

    SciPy's function can miss that a cluster of `T2` spans several of `T1`, so it is asked both ways.
    """
    return bool(_is_isomorphic(T1, T2) and _is_isomorphic(T2, T1))
