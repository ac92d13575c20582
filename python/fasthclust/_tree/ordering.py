"""New leaf orders, each as the linkage matrix of the same tree with some children swapped."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Source
from fasthclust._input import FloatArray, Labels, join_numbers, label_list, name_some
from fasthclust._tree.selecting import leaves_named


def swap_children(Z: FloatArray, rows: NDArray[np.bool_]) -> FloatArray:
    return np.where(rows[:, None], Z[:, [1, 0, 2, 3]], Z)


def by_weights(nodes: _core.Hierarchy, labels: Labels, weights: Any, combine: str) -> FloatArray:
    values = join_numbers(weights, labels, nodes.leaves, "weights")
    Z = nodes.linkage()
    left, right = nodes.reduce(values, combine)[Z[:, :2].astype(np.intp)].T
    return swap_children(Z, left > right)


def towards(nodes: _core.Hierarchy, labels: Labels, order: Any) -> FloatArray:
    if isinstance(order, Mapping | set | frozenset):
        raise TypeError(f"The order must be a list of labels, not a {type(order).__name__}. For ranks, use reorder.")
    leaves = leaves_named(label_list(order, 0), labels, nodes.leaves)
    if len(leaves) < nodes.leaves:
        lacking = np.setdiff1d(np.arange(nodes.leaves), leaves)
        raise ValueError(f"The order must name every leaf, and lacks {name_some(labels, lacking)}.")
    return nodes.rotated(np.argsort(leaves))


def optimal_leaf_order(Z: ArrayLike, source: Source, threads: int | None, progress: Progress) -> FloatArray:
    """The order in which neighbouring leaves have the least sum of dissimilarities."""
    with source as dissimilarities, Reporter(progress, "Ordering leaves") as report:
        return _core.Hierarchy(Z).optimally_ordered(dissimilarities, thread_count(threads), report)
