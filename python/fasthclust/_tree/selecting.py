"""Finding the leaves that a caller names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input import Labels, join_variable, label_list, name_some, positions_of

# Heights that were equal can differ by this share after their sums have been rounded, as in Newick.
_ROUNDING = 1e-12


def _positions(wanted: Labels, available: Labels, what: str) -> NDArray[np.intp]:
    """Newick turns every label into text, so labels that are all text match others by their text."""
    sides = label_list(wanted, 0), label_list(available, 0)
    first, second = (set(map(type, labels)) for labels in sides)
    if (first == {str} and str not in second) or (second == {str} and str not in first):
        wanted, available = (list(map(str, labels)) for labels in sides)
    return positions_of(wanted, available, what)


def _has_booleans(names: list[Any]) -> bool:
    return any(isinstance(name, bool | np.bool_) for name in names)


def leaves_named(names: Iterable[Any], labels: Labels, count: int) -> NDArray[np.intp]:
    """The observations with these labels. Those of a tree without labels go by their index."""
    names = list(names)
    if _has_booleans(names):
        raise TypeError("Leaves go by their labels here, not by True and False.")
    return _positions(names, range(count) if labels is None else labels, "The tree")


def match(labels: Labels, count: int, other_labels: Labels, other_count: int, other: str) -> NDArray[np.intp]:
    """Where each leaf of a tree is among the observations of something else: by label if both have labels."""
    positions = np.arange(count)
    if labels is not None and other_labels is not None and label_list(labels, 0) != label_list(other_labels, 0):
        positions = _positions(labels, other_labels, other)
        if other_count > count:
            extra = np.setdiff1d(np.arange(other_count), positions)
            raise ValueError(f"{other} has observations that are not leaves here: {name_some(other_labels, extra)}.")
    if other_count != count:
        raise ValueError(f"{other} has {other_count:,} observations, but there are {count:,} leaves.")
    return positions


def leaf_mask(selection: Any, labels: Labels, count: int) -> NDArray[np.bool_]:
    """Which observations are selected, by a label, several labels, or a boolean for each observation."""
    single = isinstance(selection, str) or not isinstance(selection, Iterable)
    names = [selection] if single else label_list(selection, 0)
    if isinstance(selection, Mapping) or _has_booleans(names):
        chosen = join_variable(selection, labels, count, "The selection")
        if chosen.values.dtype != bool:
            raise ValueError("A selection by booleans must be True or False for every leaf, with nothing missing.")
        return chosen.values
    if len(names) == count > 2 and set(names) <= {0, 1}:
        raise ValueError("A selection of 0s and 1s could be a mask or labels. Pass booleans, or each label once.")
    mask = np.zeros(count, dtype=bool)
    mask[leaves_named(dict.fromkeys(names), labels, count)] = True
    return mask


def is_clade(nodes: _core.Hierarchy) -> NDArray[np.bool_]:
    """For each merge, whether it ends a branch. One at its parent's height is part of a node with more children."""
    heights = nodes.heights()
    above = heights[nodes.parents()[nodes.leaves : -1] - nodes.leaves]
    return np.append(~np.isclose(heights[:-1], above, rtol=_ROUNDING, atol=0), True)


def smallest_clade(nodes: _core.Hierarchy, leaves: NDArray[np.intp]) -> int:
    """The lowest node above all the leaves that is a whole branch."""
    node, parents, whole = common_ancestor(nodes, leaves), nodes.parents(), is_clade(nodes)
    while node >= nodes.leaves and not whole[node - nodes.leaves]:
        node = int(parents[node])
    return node


def common_ancestor(nodes: _core.Hierarchy, leaves: NDArray[np.intp]) -> int:
    """The lowest node above all the leaves, of which there is at least one."""
    positions = nodes.begins()[leaves]
    rows = nodes.rows_between_leaves()[positions.min() : positions.max()]
    return nodes.leaves + int(rows.max()) if len(rows) else int(leaves[0])
