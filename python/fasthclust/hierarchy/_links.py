"""Where SciPy's dendrogram puts its links and tips, computed without recursion."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input import FloatArray
from fasthclust._tree.ordering import swap_children

SPACING = 10.0  # between tips, the first of which is half as far from the origin


class Links(NamedTuple):
    """A tip is a leaf, or a subtree that is drawn as one. A link is a merge that is drawn."""

    tips: NDArray[np.int64]  # their nodes from left to right
    nodes: NDArray[np.int64]  # of the links, each after its left and then its right subtree
    x: FloatArray  # four corners for each link
    y: FloatArray
    gaps: NDArray[np.int64]  # for each link, the tip after which it passes from its left to its right subtree
    tip_links: NDArray[np.int64]  # the link that each tip hangs from


def sort_children(nodes: _core.Hierarchy, count_sort: bool | str, distance_sort: bool | str) -> _core.Hierarchy:
    """The first of the two options that names a direction applies."""
    directions = (True, "ascending", "descending")
    for name, value in (("count_sort", count_sort), ("distance_sort", distance_sort)):
        if value and value not in directions:
            raise ValueError(f"{name} must be False, True, 'ascending' or 'descending', not {value!r}.")
    if count_sort in directions:
        direction, keys = count_sort, nodes.sizes().astype(np.float64)
    elif distance_sort in directions:
        direction, keys = distance_sort, np.concatenate([np.zeros(nodes.leaves), nodes.heights()])
    else:
        return nodes
    Z = nodes.linkage()
    left, right = keys[Z[:, :2].astype(np.intp)].T
    return _core.Hierarchy(swap_children(Z, (left > right) != (direction == "descending")))


def drawn_rows(nodes: _core.Hierarchy, truncate_mode: str | None, p: int) -> NDArray[np.bool_]:
    n = nodes.leaves
    if truncate_mode == "lastp" and p != 0:
        return np.arange(n - 1) >= n - p
    if truncate_mode in ("level", "mtica") and p > 0:
        depths = nodes.depths()[n:]
        # SciPy never draws the first merge as a tip.
        depths[0] -= 1
        return depths <= p
    return np.ones(n - 1, dtype=bool)


def lay_out(nodes: _core.Hierarchy, drawn: NDArray[np.bool_]) -> Links:
    n = nodes.leaves
    if not drawn.any():
        none = np.empty(0, dtype=np.int64)
        return Links(np.array([2 * n - 2]), none, np.empty((0, 4)), np.empty((0, 4)), none, none)
    tips, top = nodes.leaf_order(), nodes
    if not drawn.all():
        is_link = np.concatenate([np.zeros(n, dtype=bool), drawn])
        hanging = np.flatnonzero(is_link[nodes.parents()] & ~is_link)
        starts = nodes.begins()[hanging]
        # With one leaf left for each tip, the merges that remain are the links.
        top = _core.Hierarchy(nodes.pruned(np.isin(np.arange(n), tips[starts])))
        tips = hanging[np.argsort(starts)]

    count, begins = top.leaves, top.begins()
    rows = np.argsort((begins + top.sizes())[count:], kind="stable")
    links = top.linkage()[rows]
    children = links[:, :2].astype(np.intp)
    x = top.reduce((begins[:count] + 0.5) * SPACING, "mean")[children[:, [0, 0, 1, 1]]]
    feet = np.concatenate([np.zeros(count), top.heights()])[children]
    y = np.column_stack([feet[:, 0], links[:, 2], links[:, 2], feet[:, 1]])
    link_of_row = np.empty_like(rows)
    link_of_row[rows] = np.arange(len(rows))
    tip_links = link_of_row[top.parents()[top.leaf_order()] - count]
    return Links(tips, n + np.flatnonzero(drawn)[rows], x, y, begins[children[:, 1]] - 1, tip_links)


def color_groups(links: Links, threshold: float) -> NDArray[np.int64]:
    """From left to right, each run of links below the threshold is a group. The other links get -1."""
    below = np.empty(len(links.gaps), dtype=bool)
    below[links.gaps] = (links.y[:, 1] < threshold) & (threshold > 0)
    finished = np.cumsum(below & ~np.append(below[1:], True))
    return np.where(below, np.append(0, finished[:-1]), -1)[links.gaps]


def hidden_merges(nodes: _core.Hierarchy, links: Links, drawn: NDArray[np.bool_]) -> FloatArray:
    """The position and height of each merge that lies below a tip."""
    n, begins = nodes.leaves, nodes.begins()
    rows = np.setdiff1d(np.flatnonzero(~drawn), links.tips - n)
    tips = np.searchsorted(begins[links.tips], begins[n + rows], side="right") - 1
    return np.column_stack([(tips + 0.5) * SPACING, nodes.heights()[rows]])
