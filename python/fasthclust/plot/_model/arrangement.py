"""The order of a heatmap's rows or columns, their tree and their gaps. Nothing here draws."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import Labels, label_list, name_some, positions_of
from fasthclust._tree import Tree, TreeLike, as_tree
from fasthclust.plot._model.colors import Coloring, Palette, Palettes, color_variable, color_variables
from fasthclust.plot._model.cuts import Cut, cut_tree, given_clusters
from fasthclust.plot._model.figure_colors import FigureColors


class Request(NamedTuple):
    """The heatmap's arguments for one axis. `prefix` starts their names."""

    prefix: str
    tree: TreeLike | Literal[False] | None
    order: Any
    groups: Any
    k: int | None
    h: float | None
    clusters: Any
    annotations: Any


class Arrangement(NamedTuple):
    """One axis. Everything but `tree` runs in the order of display, and a gap opens wherever `blocks` changes."""

    order: NDArray[np.intp]
    tree: Tree | None
    cut: Cut | None
    blocks: NDArray[np.intp]
    strips: list[Coloring]


def arrange(
    request: Request,
    labels: Labels,
    count: int,
    cluster: Callable[[], Tree],
    palettes: Palettes,
    cluster_palette: Palette,
    colors: FigureColors,
) -> Arrangement:
    """Calls `cluster` if the request leaves the order open, after the cheaper arguments have been checked."""
    prefix = request.prefix
    has_cut = request.k is not None or request.h is not None
    is_given = request.tree is not None and not isinstance(request.tree, bool)
    if is_given and request.order is not None:
        raise ValueError(f"Give either {prefix}tree or {prefix}order: a tree has an order of its own.")
    has_tree = is_given or (request.tree is not False and request.order is None and request.groups is None)
    if has_cut and not has_tree:
        raise ValueError(f"{prefix}k and {prefix}h cut a tree, and this axis has none. Open gaps with {prefix}groups.")

    strips = color_variables(request.annotations, labels, count, f"{prefix}annotations", palettes)
    groups = None
    if request.groups is not None:
        groups = color_variable(request.groups, labels, count, f"{prefix}groups", None, palettes)
        if not any(np.array_equal(groups.colors, strip.colors) for strip in strips):
            strips.insert(0, groups._replace(key=groups.key._replace(title=groups.key.title or "group")))

    tree = None
    if has_tree and count > 1:
        tree = as_tree(request.tree) if is_given else cluster()  # type: ignore[arg-type]
        order = _rows_of_leaves(tree, labels, count, f"{prefix}tree")[tree.order]
    elif request.order is not None:
        order = _read_order(request.order, labels, count, f"{prefix}order")
    else:
        order = np.arange(count) if groups is None else np.argsort(groups.codes, kind="stable")

    cut = None if tree is None else cut_tree(tree, request.k, request.h, cluster_palette, prefix)
    if cut is not None:
        colors.reserve(cut.clusters)
    strips = [colors.set_apart(strip.take(order)) for strip in strips]
    dividers = [each.codes for each in (groups and groups.take(order), cut and cut.clusters) if each]
    changes = np.diff(np.reshape(dividers, (-1, count)), axis=1).any(axis=0)
    if request.clusters is not None:
        cut = given_clusters(
            request.clusters, labels, order, f"{prefix}clusters", cluster_palette, palettes, strips, colors
        )
        if tree is None:
            strips, cut = [cut.clusters, *strips], None
    return Arrangement(order, tree, cut, np.r_[0, np.cumsum(changes)], strips)


def _rows_of_leaves(tree: Tree, labels: Labels, count: int, what: str) -> NDArray[np.intp]:
    """Where each leaf of the tree is in the table: by label if both have labels, and otherwise by position."""
    if len(tree) != count:
        raise ValueError(f"{what} has {len(tree):,} leaves, but that axis of the table has {count:,}.")
    if tree.labels is None or labels is None or label_list(tree.labels, count) == label_list(labels, count):
        return np.arange(count)
    return positions_of(tree.labels, labels, f"The table of {what}")


def _read_order(order: Any, labels: Labels, count: int, what: str) -> NDArray[np.intp]:
    """Labels, or else positions."""
    entries, names = label_list(order, count), label_list(labels, count)
    if len(entries) != count:
        raise ValueError(f"{what} has {len(entries):,} entries, but that axis of the table has {count:,}.")
    for known in (names, range(count)):
        if len(set(entries)) == count and set(entries) == set(known):
            return positions_of(entries, known, what)
    lacking = sorted(set(names).difference(entries), key=str) or names
    raise ValueError(f"{what} must list each label, or each position from 0, once. Check {name_some(lacking)}.")
