"""Finding the leaves that a caller names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input import Labels, join_variable, label_list, name_some, positions_of


def leaves_named(names: Iterable[Any], labels: Labels, count: int) -> NDArray[np.intp]:
    """The observations with these labels. Those of a tree without labels go by their index."""
    return positions_of(list(names), range(count) if labels is None else labels, "The tree")


def match(labels: Labels, count: int, other_labels: Labels, other_count: int, other: str) -> NDArray[np.intp]:
    """Where each leaf of a tree is among the observations of something else: by label if both have labels."""
    positions = np.arange(count)
    if labels is not None and other_labels is not None and label_list(labels, 0) != label_list(other_labels, 0):
        positions = positions_of(labels, other_labels, other)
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
    if isinstance(selection, Mapping) or any(isinstance(name, bool | np.bool_) for name in names):
        chosen = join_variable(selection, labels, count, "The selection")
        if chosen.values.dtype != bool:
            raise ValueError("A selection by booleans must be True or False for every leaf, with nothing missing.")
        return chosen.values
    mask = np.zeros(count, dtype=bool)
    mask[leaves_named(dict.fromkeys(names), labels, count)] = True
    return mask


def common_ancestor(nodes: _core.Hierarchy, leaves: NDArray[np.intp]) -> int:
    """The lowest node above all the leaves, of which there is at least one."""
    positions = nodes.begins()[leaves]
    rows = nodes.rows_between_leaves()[positions.min() : positions.max()]
    return nodes.leaves + int(rows.max()) if len(rows) else int(leaves[0])
