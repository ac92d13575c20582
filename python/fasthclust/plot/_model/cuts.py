"""The `k=`, `h=` and `clusters=` arguments that colour branches."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from fasthclust._input import Labels
from fasthclust._tree import Tree
from fasthclust.plot._model.colors import Coloring, Key, Palette, Palettes, Swatches, color_clusters
from fasthclust.plot._model.figure_colors import FigureColors
from fasthclust.plot._model.geometry import cut_height

_MOST_LISTED = 20


class Cut(NamedTuple):
    """Clusters from left to right, and the height of the line that separates them, if there is one."""

    clusters: Coloring
    height: float | None


def cut_tree(tree: Tree, k: int | None, h: float | None, palette: Palette, prefix: str = "") -> Cut | None:
    """The cut at `k` or `h`, if either is given. `prefix` starts the names of those arguments."""
    if k is None and h is None:
        return None
    if (k is not None and h is not None) or np.ndim(h if k is None else k):  # type: ignore[arg-type]
        raise ValueError(f"A figure shows one cut: give one number, as either {prefix}k or {prefix}h.")
    clusters = color_clusters(np.asarray(tree.cut(k, h)), None, len(tree), "clusters", palette)
    return Cut(clusters.take(tree.order), h if k is None else cut_height(tree, int(k)))


def given_clusters(
    clusters: Any,
    labels: Labels,
    order: Any,
    what: str,
    palette: Palette,
    palettes: Palettes,
    beside: list[Coloring],
    colors: FigureColors,
    has_tree: bool = True,
) -> Cut:
    coloring = color_clusters(clusters, labels, len(order), what, palette, palettes, beside).take(order)
    return Cut(colors.set_apart(coloring, on_branches=has_tree), None)


def refuse_idle_palettes(color_by: Any, palette: Palette, has_clusters: bool, cluster_palette: Palette) -> None:
    if palette is not None and color_by is None:
        raise ValueError("palette gives the colours of color_by, which is not given.")
    if cluster_palette is not None and not has_clusters:
        raise ValueError("cluster_palette gives the colours of a cut or of clusters, and none is given.")


def branch_keys(cut: Cut | None, title: str | None = None) -> list[Key]:
    """The key to the branches' colours, unless the clusters are too many for one to help."""
    key = None if cut is None else cut.clusters.key
    if not isinstance(key, Swatches) or len(key.names) > _MOST_LISTED:
        return []
    return [key._replace(lines=True, title=title if title and key.title == "cluster" else key.title)]
