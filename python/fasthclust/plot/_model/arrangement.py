"""The order of a heatmap's rows or columns, their slices, trees and strips."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import Labels, label_list, name_some, positions_of
from fasthclust._tree import Tree, TreeLike, as_tree
from fasthclust.plot._model.colors import (
    Coloring,
    Palette,
    Palettes,
    color_categories,
    color_variables,
    one_variable,
    read_variables,
)
from fasthclust.plot._model.cuts import Cut, cut_tree, given_clusters
from fasthclust.plot._model.figure_colors import FigureColors
from fasthclust.plot._model.slices import Slices, joined, slices_by

# The tree of the observations at some positions, or of all.
Cluster = Callable[[NDArray[np.intp] | None], Tree]


class Request(NamedTuple):
    """The heatmap's arguments for one axis. `prefix` starts their names."""

    prefix: str
    tree: TreeLike | Literal[False] | None
    order: Any
    split: Any
    groups: Any
    k: int | None
    h: float | None
    clusters: Any
    annotations: Any
    says_how: bool  # whether a method, a metric or an optimal order was asked for

    @property
    def has_own_tree(self) -> bool:
        return self.tree is not None and not isinstance(self.tree, bool)

    @property
    def is_clustered(self) -> bool:
        return (
            not self.has_own_tree
            and self.tree is not False
            and self.order is None
            and (self.groups is None or self.says_how or self.tree is not None)
        )


class Title(NamedTuple):
    """The name of a slice, with a part for each variable, and its colour if it is a cluster."""

    parts: tuple[str, ...]
    color: tuple[float, ...] | None = None


class Arrangement(NamedTuple):
    """One axis. A gap opens wherever `blocks` changes, and each block may have one of the `titles`.

    `tree` is that of the whole axis, and `trees` are those of the slices. `forest` is what to draw: either `tree`, or
    all `trees` with so many `roots`. `clusters` is in input order, and the other arrays in the order of display.
    """

    order: NDArray[np.intp]
    tree: Tree | None
    trees: dict[str, Tree]
    forest: Tree | None
    roots: int
    cut: Cut | None
    blocks: NDArray[np.intp]
    titles: list[Title]
    strips: list[Coloring]
    clusters: NDArray[Any] | None

    @property
    def block_bounds(self) -> NDArray[np.intp]:
        """The first place of each block, and the end of the last."""
        return np.searchsorted(self.blocks, np.arange(self.blocks[-1] + 2))


class _Sorted(NamedTuple):
    order: NDArray[np.intp]
    slices: Slices | None
    tree: Tree | None = None
    trees: tuple[Tree | None, ...] = ()
    forest: Tree | None = None


def arrange(
    request: Request,
    labels: Labels,
    count: int,
    cluster: Cluster,
    palettes: Palettes,
    cluster_palette: Palette,
    colors: FigureColors,
) -> Arrangement:
    """Calls `cluster` if the request leaves the order open, after the cheaper arguments have been checked."""
    request = _checked(request)
    prefix = request.prefix
    strips = color_variables(request.annotations, labels, count, f"{prefix}annotations", palettes)
    slices = None
    if request.split is not None:
        slices = slices_by(read_variables(request.split, labels, count, f"{prefix}split"), f"{prefix}split")
    if request.groups is not None:
        variable = one_variable(request.groups, labels, count, f"{prefix}groups")
        slices = slices_by([variable], f"{prefix}groups")
        groups = color_categories(variable, (palettes or {}).get(variable.name))
        if not any(np.array_equal(groups.colors, strip.colors) for strip in strips):
            strips.insert(0, groups._replace(key=groups.key._replace(title=groups.key.title or "group")))

    order, slices, tree, trees, forest = _sort(request, labels, count, cluster, slices)
    if trees and (request.k is not None or request.h is not None):
        raise ValueError(
            f"{prefix}k and {prefix}h cut one tree, and each slice has its own. "
            f"To slice by a cut as well, pass {prefix}split=[variable, tree.cut(k)]."
        )
    cut = None if tree is None else cut_tree(tree, request.k, request.h, cluster_palette, prefix)
    dividers = [] if slices is None else [slices.codes[order]]
    clusters = None if slices is None else slices.values
    if cut is not None:
        colors.reserve(cut.clusters)
        dividers.append(cut.clusters.codes)
        clusters = cut.clusters.codes[np.argsort(order)] + 1
    changes = np.diff(np.reshape(dividers, (-1, count)), axis=1).any(axis=0)
    firsts = np.flatnonzero(np.r_[True, changes])
    titles = []
    if slices is not None and request.split is not None:
        titles = [Title(parts) for parts in slices.titles]
    elif cut is not None:
        shades = cut.clusters.colors[firsts].tolist() if request.clusters is None else [None] * len(firsts)
        numbers = cut.clusters.codes[firsts] + 1
        titles = [Title((str(number),), shade and tuple(shade)) for number, shade in zip(numbers, shades, strict=True)]

    strips = [colors.set_apart(strip.take(order)) for strip in strips]
    if request.clusters is not None:
        what = f"{prefix}clusters"
        cut = given_clusters(
            request.clusters, labels, order, what, cluster_palette, palettes, strips, colors, forest is not None
        )
        if clusters is None:
            clusters = one_variable(request.clusters, labels, count, what).values
        if forest is None:
            strips, cut = [cut.clusters, *strips], None
    names = [] if slices is None else [", ".join(title) for title in slices.titles]
    by_name = {name: each for name, each in zip(names, trees, strict=False) if each is not None}
    blocks = np.r_[0, np.cumsum(changes)]
    return Arrangement(order, tree, by_name, forest, max(len(trees), 1), cut, blocks, titles, strips, clusters)


def _checked(request: Request) -> Request:
    prefix = request.prefix
    if isinstance(request.split, int | np.integer) and not isinstance(request.split, bool):
        if request.k is not None or request.h is not None:
            raise ValueError(f"A number as {prefix}split is a cut, and so is {prefix}k or {prefix}h. Give one.")
        request = request._replace(split=None, k=int(request.split))
    if request.split is not None and request.groups is not None:
        raise ValueError(f"Give either {prefix}split or {prefix}groups. {prefix}split takes several variables.")
    if request.tree is not None and request.tree is not False and request.order is not None:
        raise ValueError(f"Give either {prefix}tree or {prefix}order: a tree has an order of its own.")
    if (request.k is not None or request.h is not None) and not (request.has_own_tree or request.is_clustered):
        raise ValueError(f"{prefix}k and {prefix}h cut a tree, and this axis has none. Open gaps with {prefix}groups.")
    return request


def _sort(request: Request, labels: Labels, count: int, cluster: Cluster, slices: Slices | None) -> _Sorted:
    whole, rows, order = None, np.arange(count), np.arange(count)
    if request.has_own_tree:
        whole = as_tree(request.tree)  # type: ignore[arg-type]
        rows = _rows_of_leaves(whole, labels, count, f"{request.prefix}tree")
    elif request.is_clustered and slices is None and count > 1:
        whole = cluster(None)
    if whole is not None:
        order = rows[whole.order]
    elif request.order is not None:
        order = _read_order(request.order, labels, count, f"{request.prefix}order")
    if slices is not None and request.groups is not None and (whole is not None or request.order is not None):
        slices = slices.as_met_in(order)
    if slices is None or (request.groups is not None and whole and (np.diff(slices.codes[order]) >= 0).all()):
        return _Sorted(order, slices, whole, (), whole)

    if len(slices.titles) == count or not (whole or request.is_clustered):
        return _Sorted(np.concatenate(slices.members(order)), slices)
    members = slices.members(rows)
    trees = tuple(
        None if len(some) == 1 else cluster(some) if whole is None else whole.keep(slices.codes[rows] == code)
        for code, some in enumerate(members)
    )
    forest = joined(trees, members)
    return _Sorted(forest.order.astype(np.intp), slices, None, trees, forest)


def matched(labels: Labels, count: int, others: Labels, other_count: int, what: str) -> NDArray[np.intp]:
    """Where each of `count` entries is among those of `what`: by label if both have labels, and else by position."""
    if labels is not None and others is not None and label_list(labels, count) != label_list(others, other_count):
        return positions_of(labels, others, what)
    if count != other_count:
        raise ValueError(f"{what} has {other_count:,} entries along an axis on which the heatmap has {count:,}.")
    return np.arange(count)


def _rows_of_leaves(tree: Tree, labels: Labels, count: int, what: str) -> NDArray[np.intp]:
    """Where each leaf of the tree is in the table."""
    if len(tree) != count:
        raise ValueError(f"{what} has {len(tree):,} leaves, but that axis of the table has {count:,}.")
    return matched(tree.labels, count, labels, count, f"The table of {what}")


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
