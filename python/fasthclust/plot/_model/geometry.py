"""Where the lines of a tree go, in leaf positions and heights. Nothing here draws."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import FloatArray
from fasthclust._tree import Tree

MIXED = -1


class Skeleton(NamedTuple):
    """The place of each node, by SciPy's ids.

    `tips` are the nodes at the ends of the branches, from left to right: leaves, or whole clusters if the tree is
    truncated. `forks` are the merges above them, and `children` has a row for each fork. The drawing spans the
    heights from `floor` to `ceiling`.
    """

    position: FloatArray
    height: FloatArray
    size: NDArray[np.intp]
    tips: NDArray[np.intp]
    forks: NDArray[np.intp]
    children: NDArray[np.intp]
    floor: float
    ceiling: float


class Spans(NamedTuple):
    """Where each cell starts and stops along one axis, in rising order. There may be gaps between them."""

    start: FloatArray
    stop: FloatArray

    @classmethod
    def around(cls, positions: FloatArray) -> Spans:
        return cls(positions - 0.5, positions + 0.5)


class Lines(NamedTuple):
    """Parallel lines: each lies at `at` on one axis, runs from `low` to `high` on the other, and has a `style`."""

    at: FloatArray
    low: FloatArray
    high: FloatArray
    style: NDArray[np.intp]


def skeleton(
    tree: Tree,
    positions: FloatArray | None = None,
    *,
    tips: int | None = None,
    hang: float | None = None,
    trim: bool = False,
    roots: int = 1,
) -> Skeleton:
    """Lays out the top `tips` clusters, by default all leaves: at 0, 1, 2 and so on, or amid their leaves' `positions`.

    A fork lies midway between its children. Leaves end at height 0, or just below the lowest merge if that is
    negative, or `hang` times the range of heights below their parent. With `trim`, all tips end just below the
    lowest fork. With several `roots`, the merges above them are left out.
    """
    n = len(tree)
    first_row = 0 if tips is None else n - tips
    children = np.asarray(tree)[first_row:, :2].astype(np.intp)
    forks = np.arange(n + first_row, 2 * n - 1)
    ends = children[children < n + first_row]
    begin, size = tree.nodes.begins(), tree.nodes.sizes().astype(np.intp)
    ends = ends[np.argsort(begin[ends])]

    place = np.full(2 * n - 1, np.nan)
    if positions is None:
        place[ends] = np.arange(len(ends))
    else:
        place[ends] = (positions[begin[ends]] + positions[begin[ends] + size[ends] - 1]) / 2
    position = place.tolist()
    for fork, (left, right) in zip(forks.tolist(), children.tolist(), strict=True):
        position[fork] = (position[left] + position[right]) / 2

    lowest, highest = tree.height[first_row:].min() if trim else tree.nodes.lowest, tree.nodes.highest
    extent = highest - lowest or abs(highest) or 1.0
    floor = lowest - (0.12 if trim else 0.05) * extent if trim or lowest < 0 else 0.0
    height = np.concatenate([np.full(n, floor), tree.height])
    if trim:
        height[ends] = floor
    if hang is not None:
        height[:n] = height[tree.nodes.parents()[:n]] - hang * extent
        floor = min(height[ends].min(), lowest if tips is None else floor)
    ceiling = highest if highest > floor else floor + extent
    kept = slice(len(forks) - roots + 1)
    return Skeleton(np.array(position), height, size, ends, forks[kept], children[kept], float(floor), float(ceiling))


def node_codes(tree: Tree, leaf_codes: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each node, the code that all its leaves share, or MIXED. `leaf_codes` run from left to right."""
    first = tree.nodes.begins()
    runs = np.cumsum(np.diff(leaf_codes, prepend=leaf_codes[0]) != 0)
    return np.where(runs[first] == runs[first + tree.nodes.sizes() - 1], leaf_codes[first], MIXED)


def stems_and_bars(shape: Skeleton, styles: NDArray[np.intp]) -> tuple[Lines, Lines]:
    """The stem from each node to its parent's height, and the bar across each fork, in the style of that node."""
    below = shape.children.ravel()
    ends = np.sort([shape.height[below], np.repeat(shape.height[shape.forks], 2)], axis=0)
    left, right = shape.position[shape.children].T
    return (
        Lines(shape.position[below], ends[0], ends[1], styles[below]),
        Lines(shape.height[shape.forks], left, right, styles[shape.forks]),
    )


def thinned(lines: Lines, bins: int) -> Lines:
    """The same ink in fewer lines: those of one style that overlap within a 1/`bins` share of the range are joined."""
    start, extent = lines.at.min(), np.ptp(lines.at) or 1.0
    lanes = lines.style * (bins + 1) + np.rint((lines.at - start) / extent * bins).astype(np.intp)
    # Ranks in place of the ends let one running maximum serve all lanes.
    values, ranks = np.unique([lines.low, lines.high], return_inverse=True)
    low, high = ranks.reshape(2, -1) + lanes * len(values)
    order = np.argsort(low)
    reach = np.maximum.accumulate(high[order])
    opens = np.flatnonzero(np.r_[True, low[order][1:] > reach[:-1]])
    firsts, closes = order[opens], np.r_[opens[1:], len(order)] - 1
    return Lines(lines.at[firsts], lines.low[firsts], values[reach[closes] % len(values)], lines.style[firsts])


def cut_height(tree: Tree, k: int) -> float | None:
    """A height at which a line cuts the tree into `k` clusters, if ties and inversions leave one."""
    applied = len(tree) - k
    if k == 1:
        return None
    below, above = tree.height[:applied].max() if applied else 0.0, tree.height[applied:].min()
    return float(below / 2 + above / 2) if below < above else None


def gapped_positions(groups: NDArray[np.intp], gap: float) -> FloatArray:
    """The positions 0, 1, 2 and so on, with `gap` added wherever the group changes."""
    return np.asarray(np.arange(len(groups)) + gap * np.cumsum(np.diff(groups, prepend=groups[0]) != 0), dtype=float)
