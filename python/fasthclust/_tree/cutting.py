"""From a number of clusters, or a height, to the number of merges that a cut applies."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._input import as_floats


def _one_or_list(values: ArrayLike, name: str) -> NDArray[np.float64]:
    array = as_floats(values, name)
    if array.ndim > 1:
        raise ValueError(f"{name} must be a number or a list of numbers, but its shape is {array.shape}.")
    return array


def merges_for_clusters(nodes: _core.Hierarchy, k: ArrayLike, name: str = "k") -> NDArray[np.int64]:
    counts = _one_or_list(k, name)
    wrong = ~((counts >= 1) & (counts <= nodes.leaves) & (counts == np.floor(counts)))
    if wrong.any():
        raise ValueError(
            f"{name} must be a whole number from 1 to {nodes.leaves}, the number of leaves, not {counts[wrong][0]:g}."
        )
    return np.asarray(nodes.leaves - counts, dtype=np.int64)


def merges_for_heights(nodes: _core.Hierarchy, h: ArrayLike, name: str = "h", *, inclusive: bool) -> NDArray[np.int64]:
    """With inversions, the merges before the first one that reaches the height."""
    levels = _one_or_list(h, name)
    if np.isnan(levels).any():
        raise ValueError(f"{name} must be a height, not NaN.")
    heights = nodes.heights()
    rising = np.maximum.accumulate(heights) if nodes.has_inversions else np.sort(heights, kind="stable")
    return np.asarray(np.searchsorted(rising, levels, side="right" if inclusive else "left"), dtype=np.int64)
