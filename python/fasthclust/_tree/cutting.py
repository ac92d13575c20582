"""The arguments of cuts, checked and put as the core takes them."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Source
from fasthclust._input import as_floats
from fasthclust._input.arguments import whole_number

Assign: TypeAlias = Literal["branch", "any", "none"]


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


def refuse_inversions(nodes: _core.Hierarchy) -> None:
    if nodes.has_inversions:
        raise ValueError("This tree has merges below their children, so no height cuts it. Cut it by k.")


@dataclass(frozen=True)
class DynamicCut:
    """The settings of `Tree.cut_dynamic`, which are checked before there is a tree to cut."""

    min_size: int
    deep_split: int
    assign: Assign
    h: float | None = None

    def __post_init__(self) -> None:
        whole_number(self.min_size, "min_size", 1)
        # R's functions disagree on what TRUE means.
        if isinstance(self.deep_split, bool | np.bool_) or self.deep_split not in range(5):
            raise ValueError(f"deep_split must be 0, 1, 2, 3 or 4, not {self.deep_split!r}.")
        if self.assign not in get_args(Assign):
            raise ValueError(f'assign must be "branch", "any" or "none", not {self.assign!r}.')
        if self.h is not None and not (isinstance(self.h, Real) and self.h == self.h):
            raise ValueError(f"h must be one height, not {self.h!r}.")

    def __call__(
        self, nodes: _core.Hierarchy, source: Source, threads: int | None, progress: Progress
    ) -> NDArray[np.int64]:
        with source as dissimilarities, Reporter(progress, "Cutting") as report:
            settings = min(self.min_size, nodes.leaves), int(self.deep_split), self.assign, self.h
            return nodes.cut_dynamic(dissimilarities, *settings, thread_count(threads), report).astype(np.int64)
