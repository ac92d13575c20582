"""A linkage matrix in other forms: MATLAB's, and SciPy's tree of objects."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import ClusterNode

from fasthclust._input import FloatArray, as_floats
from fasthclust._tree import TreeLike
from fasthclust.hierarchy._checks import checked


def to_mlab_linkage(Z: TreeLike) -> FloatArray:
    """The matrix as MATLAB has it: with nodes numbered from 1, and without the counts.

    Examples
    --------
    >>> to_mlab_linkage([[0, 1, 0.5, 2]])
    array([[1. , 2. , 0.5]])
    """
    if np.shape(Z) == (0,):
        return np.empty(0)
    matrix = checked(Z).linkage()
    return np.column_stack([matrix[:, 0] + 1, matrix[:, 1] + 1, matrix[:, 2]])


def from_mlab_linkage(Z: ArrayLike) -> FloatArray:
    """The reverse of `to_mlab_linkage`.

    Examples
    --------
    >>> from_mlab_linkage([[1, 2, 0.5]])
    array([[0. , 1. , 0.5, 2. ]])
    """
    given = as_floats(Z, "A MATLAB linkage matrix")
    if not given.size:
        return np.empty(given.shape)
    if given.ndim != 2 or given.shape[1] != 3:
        raise ValueError(f"A MATLAB linkage matrix has 3 columns, but this has shape {given.shape}.")
    matrix = np.zeros((len(given), 4))
    matrix[:, 0], matrix[:, 1], matrix[:, 2] = given[:, 0] - 1, given[:, 1] - 1, given[:, 2]
    return checked(matrix, counts=False).linkage()


def to_tree(Z: TreeLike, rd: bool = False) -> Any:
    """The root as a `ClusterNode`. With `rd`, the root and a list of all nodes by their ids.

    Examples
    --------
    >>> to_tree([[0, 2, 1, 2], [1, 3, 3, 3]]).pre_order()
    [1, 0, 2]
    """
    matrix = checked(Z).linkage()
    nodes = [ClusterNode(leaf) for leaf in range(len(matrix) + 1)]
    for left, right, height in zip(*matrix[:, :2].T.astype(np.intp).tolist(), matrix[:, 2], strict=True):
        nodes.append(ClusterNode(len(nodes), nodes[left], nodes[right], height))
    return (nodes[-1], nodes) if rd else nodes[-1]
