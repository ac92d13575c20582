"""New leaf orders, each as the linkage matrix of the same tree with some children swapped."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._input import FloatArray, Labels, as_floats, join_variable, label_list, name_some
from fasthclust._tree.selecting import leaves_named


def swap_children(Z: FloatArray, rows: NDArray[np.bool_]) -> FloatArray:
    return np.where(rows[:, None], Z[:, [1, 0, 2, 3]], Z)


def by_weights(nodes: _core.Hierarchy, labels: Labels, weights: Any, combine: str) -> FloatArray:
    values = as_floats(join_variable(weights, labels, nodes.leaves, "weights").values, "weights")
    if not np.isfinite(values).all():
        raise ValueError(f"The weights of {name_some(labels, np.flatnonzero(~np.isfinite(values)))} are not finite.")
    Z = nodes.linkage()
    left, right = nodes.fold(values, combine)[Z[:, :2].astype(np.intp)].T
    return swap_children(Z, left > right)


def towards(nodes: _core.Hierarchy, labels: Labels, order: Any) -> FloatArray:
    leaves = leaves_named(label_list(order, 0), labels, nodes.leaves)
    if len(leaves) < nodes.leaves:
        lacking = np.setdiff1d(np.arange(nodes.leaves), leaves)
        raise ValueError(f"The order must name every leaf, and lacks {name_some(labels, lacking)}.")
    return nodes.rotated(np.argsort(leaves))


def optimal_leaf_order(
    Z: ArrayLike, dissimilarities: _core.Dissimilarities, threads: int | None = None, progress: Progress = None
) -> FloatArray:
    """The order in which neighbouring leaves have the least sum of dissimilarities. May raise `_core.BadPair`."""
    with Reporter(progress, "Ordering leaves") as report:
        return _core.Hierarchy(Z).optimally_ordered(dissimilarities, thread_count(threads), report)
