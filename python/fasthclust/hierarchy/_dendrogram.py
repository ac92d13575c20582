"""SciPy's dendrogram."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.cluster.hierarchy import set_link_color_palette as _set_scipy_palette

from fasthclust import _core
from fasthclust._input import label_list
from fasthclust._input.labels import as_labels
from fasthclust._tree import Tree, TreeLike
from fasthclust.hierarchy import _links
from fasthclust.hierarchy._checks import checked, warn_unused

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DEFAULT_PALETTE = tuple(f"C{number}" for number in range(1, 10))
_palette: Sequence[str] = _DEFAULT_PALETTE


def set_link_color_palette(palette: Sequence[str] | None) -> None:
    """Set the colours that `dendrogram`, ours and SciPy's, gives to clusters in turn. None restores the default."""
    global _palette
    if isinstance(palette, list | tuple) and not palette:
        raise ValueError("The palette needs at least one colour.")
    _set_scipy_palette(palette)
    _palette = _DEFAULT_PALETTE if palette is None else tuple(palette)


def dendrogram(
    Z: TreeLike,
    p: int = 30,
    truncate_mode: str | None = None,
    color_threshold: float | str | None = None,
    get_leaves: bool = True,
    orientation: str = "top",
    labels: Any = None,
    count_sort: bool | str = False,
    distance_sort: bool | str = False,
    show_leaf_counts: bool = True,
    no_plot: bool = False,
    no_labels: bool = False,
    leaf_font_size: float | None = None,
    leaf_rotation: float | str | None = None,
    leaf_label_func: Callable[[int], Any] | None = None,
    show_contracted: bool = False,
    link_color_func: Callable[[int], str] | None = None,
    ax: Axes | None = None,
    above_threshold_color: str = "C0",
) -> dict[str, Any]:
    """Draw a tree of any depth as ``scipy.cluster.hierarchy.dendrogram`` does, which describes the parameters.

    Returns
    -------
    dict
        "icoord", "dcoord" and "color_list" have each link's four positions, four heights and colour. "leaves", "ivl"
        and "leaves_color_list" have each tip's node, text and colour, from left to right.

    See Also
    --------
    fasthclust.plot.dendrogram : Sizes the figure, and adds annotations and legends.

    Examples
    --------
    >>> dendrogram([[0, 2, 1, 2], [1, 3, 3, 3]], labels=["a", "b", "c"], no_plot=True)["ivl"]
    ['b', 'a', 'c']
    """
    if orientation not in ("top", "left", "bottom", "right"):
        raise ValueError(f"orientation must be one of 'top', 'left', 'bottom' or 'right', not {orientation!r}.")
    warn_unused("without truncate_mode", p=p != 30 and truncate_mode in (None, "none"))
    warn_unused("beside count_sort", distance_sort=bool(count_sort and distance_sort))
    warn_unused("beside leaf_label_func", labels=labels is not None and leaf_label_func is not None)
    if link_color_func is not None:
        coloring = {
            "color_threshold": color_threshold is not None,
            "above_threshold_color": above_threshold_color != "C0",
        }
        warn_unused("beside link_color_func", **coloring)
    if labels is None and isinstance(Z, Tree):
        labels = Z.labels
    if labels is not None and np.shape(Z)[:1] != (len(labels) - 1,):
        raise ValueError(
            f"Dimensions of Z and labels must be consistent. Z is {np.shape(Z)}, for {len(labels)} labels."
        )
    nodes = _links.sort_children(checked(Z), count_sort, distance_sort)
    if not isinstance(p, Real):
        raise TypeError(f"p must be a number, not {p!r}.")
    if truncate_mode not in ("lastp", "level", "mtica", "none", None):
        raise ValueError(f"Invalid truncation mode {truncate_mode!r}. Choose 'lastp', 'level' or None.")

    drawn = _links.drawn_rows(nodes, truncate_mode, int(p))
    links = _links.lay_out(nodes, drawn)
    tips = links.tips.tolist()
    texts = list(map(leaf_label_func, tips)) if leaf_label_func else _tip_texts(nodes, tips, labels, show_leaf_counts)
    if link_color_func is None:
        threshold = 0.7 * nodes.highest if color_threshold is None or color_threshold == "default" else color_threshold
        groups = _links.color_groups(links, float(threshold)).tolist()
        colors = [above_threshold_color if group < 0 else _palette[group % len(_palette)] for group in groups]
    else:
        colors = list(map(link_color_func, links.nodes.tolist()))
        if not all(isinstance(color, str) for color in colors):
            raise TypeError("link_color_func must return a matplotlib color string.")

    if not no_plot:
        from fasthclust.hierarchy._drawing import Canvas

        canvas = Canvas(ax, orientation, len(tips), nodes.heights())
        canvas.draw_links(links, colors, topmost=above_threshold_color)
        canvas.label_tips([] if no_labels else texts, leaf_font_size, leaf_rotation)
        if show_contracted:
            canvas.draw_marks(_links.hidden_merges(nodes, links, drawn))
    return {
        "icoord": links.x.tolist(),
        "dcoord": links.y.tolist(),
        "ivl": texts,
        "leaves": tips if get_leaves else None,
        "color_list": colors,
        "leaves_color_list": [colors[link] for link in links.tip_links.tolist()] or [None],
    }


def _tip_texts(nodes: _core.Hierarchy, tips: list[int], labels: Any, show_counts: bool) -> list[Any]:
    n, sizes = nodes.leaves, nodes.sizes()
    name = str if labels is None else label_list(as_labels(labels, n), n).__getitem__
    return [name(tip) if tip < n else f"({sizes[tip]})" * show_counts for tip in tips]
