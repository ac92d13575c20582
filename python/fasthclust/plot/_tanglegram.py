"""`tanglegram`: two trees face to face, with a line between the two places of each leaf."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from fasthclust import _tree
from fasthclust._control import Progress
from fasthclust._input import FloatArray
from fasthclust._tree import Tree, TreeLike, as_tree, entanglement, match_leaves, shared_clades
from fasthclust.plot._model.colors import Coloring, Palette, Swatches, color_variable
from fasthclust.plot._model.cuts import Cut, cut_tree
from fasthclust.plot._model.geometry import skeleton
from fasthclust.plot._model.names import one_line, read_names
from fasthclust.plot._model.palettes import INK, MISSING, category_colors, cluster_colors, rgb
from fasthclust.plot._print.branches import draw_tree_band, set_leaf_limits, straight
from fasthclust.plot._print.cells import Spans
from fasthclust.plot._print.height_axis import draw_cut_line, draw_height_axis, height_axis_room, height_ticks, how_made
from fasthclust.plot._print.labels import MOST_BY_DEFAULT, LeafLabels, draw_labels, leaf_labels, write_labels
from fasthclust.plot._print.panel import Panel, main_size
from fasthclust.plot._print.placement import OPPOSITE, Side, strip_bare
from fasthclust.plot._print.strips import distinct_strips, draw_strips
from fasthclust.plot._print.text import LITERAL, NOTE_SIZE, TEXT_SIZE, line_height, widest

_TREE_WIDTH, _LINKS_WIDTH = 1.9, 1.3
_MOST_MATCHED = 1000  # matching clusters takes cubic time


@dataclass(frozen=True, eq=False)
class Tanglegram:
    """A drawn tanglegram.

    Attributes
    ----------
    figure : Figure
    axes : dict of Axes
        "left", "links" and "right".
    left, right : Tree
        The trees in the leaf orders that are shown.
    entanglement : float
    """

    figure: Figure
    axes: dict[str, Axes] = field(repr=False)
    left: Tree
    right: Tree
    entanglement: float


class _Half(NamedTuple):
    """One tree. Its colours and labels run from top to bottom."""

    side: Side
    tree: Tree
    name: str
    cut: Cut
    labels: LeafLabels
    color_by: Coloring | None


def tanglegram(
    left: TreeLike,
    right: TreeLike,
    *,
    untangle: bool = True,
    k: int | tuple[int | None, int | None] | None = None,
    color_by: Any = None,
    labels: Any = None,
    names: Sequence[str] | None = None,
    title: str | None = None,
    legend: bool = True,
    palette: Palette = None,
    cluster_palette: Palette = None,
    size: tuple[float | None, float | None] | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Tanglegram:
    """Draw two trees of the same observations face to face, with their entanglement.

    Each subtree that branches in the same way in both has a colour, and the lines of other leaves are grey.

    Parameters
    ----------
    left, right : Tree or linkage matrix
        Their leaves are matched by label, or by index if either has no labels.
    untangle : bool
        First swap branches so that the lines cross less.
    k : int or (int, int), optional
        Colour the branches by the cut into k clusters, on both sides or on each. Clusters of the two sides that
        overlap most have the same colour.
    color_by, labels, palette, cluster_palette, title, legend
        As in `dendrogram`. Plain sequences are in the input order of `left`.
    names : (str, str), optional
        The headings of the trees. By default they say how each was made.
    size : (float, float), optional
        The width of each tree and the height of both, in inches.
    threads, progress
        As in `hclust`.

    Returns
    -------
    Tanglegram

    Examples
    --------
    >>> import fasthclust as fh
    >>> points = [[0], [1], [3], [7], [12]]
    >>> fh.plot.tanglegram(fh.hclust(points, "single"), fh.hclust(points, "complete")).entanglement
    0.0
    """
    trees = [as_tree(left), as_tree(right)]
    partners = match_leaves(*trees)
    count, (width, height) = len(partners), main_size(size)
    if names is not None and (isinstance(names, str) or len(names) != 2):
        raise ValueError(f"names must be one heading for each of the two trees, not {names!r}.")
    counts = k if isinstance(k, tuple | list) else (k, k)
    if len(counts) != 2:
        raise ValueError(f"k must be one number of clusters, or one for each of the two trees, not {k!r}.")
    known = trees[1].labels if trees[0].labels is None else trees[0].labels
    coloring = None if color_by is None else color_variable(color_by, known, count, "color_by", palette)
    leaf_names = read_names(labels, known, count, MOST_BY_DEFAULT, "labels")
    if untangle:
        trees = list(_tree.untangle(*trees, threads=threads, progress=progress))

    # Each side's leaves from top to bottom, as observations of the left tree.
    orders = [trees[0].order, np.argsort(partners)[trees[1].order]]
    ends = np.argsort(orders[1])[orders[0]]
    shared = _shared_subtrees(trees[0], trees[1], cluster_colors(9) if k is None else category_colors(8, ""))
    cuts = [cut_tree(tree, clusters, None, cluster_palette) for tree, clusters in zip(trees, counts, strict=True)]
    if cuts[0] and cuts[1] and max(len(cut.clusters.table) for cut in cuts if cut) <= _MOST_MATCHED:
        cuts[1] = cuts[1]._replace(clusters=_recolored(cuts[1].clusters, cuts[0].clusters, ends))
    sides: tuple[Side, Side] = ("left", "right")
    halves = [
        _Half(
            side,
            tree,
            one_line(name),
            cut or Cut(shared.take(np.argsort(orders[0])[order]), None),
            leaf_labels(leaf_names.take(order), MOST_BY_DEFAULT),
            coloring and coloring.take(order),
        )
        for side, tree, name, cut, order in zip(sides, trees, names or map(how_made, trees), cuts, orders, strict=True)
    ]

    panel = Panel(None, [coloring.key] if coloring and legend else [], title)
    height = height or max(min(max(0.16 * count, 1.6), 6.5), halves[0].labels.least_length)
    width = max(width or _TREE_WIDTH, widest([half.name for half in halves], TEXT_SIZE, "bold"))
    tangle = entanglement(*trees)
    _draw_links(panel.ax, ends, shared, height, tangle)
    axes: dict[str, Axes] = {half.side: _draw_half(panel, half, width, height) for half in halves}
    panel.finish(max(_LINKS_WIDTH, height / 8), height)
    return Tanglegram(panel.figure, {"links": panel.ax, **axes}, trees[0], trees[1], tangle)


def _shared_subtrees(left: Tree, right: Tree, colors: FloatArray) -> Coloring:
    """Numbers the largest subtrees that both trees have, down the left one's leaves. Other leaves get 0.

    The `colors` repeat, since they need only tell neighbours apart.
    """
    clades = shared_clades(left, right)
    nodes = clades.first[clades.identical]
    begins, sizes = left.nodes.begins()[nodes], left.nodes.sizes()[nodes]
    codes, count = np.zeros(len(left), dtype=np.intp), 0
    for index in np.lexsort((-sizes, begins)).tolist():
        if codes[begins[index]] == 0:
            count += 1
            codes[begins[index] : begins[index] + sizes[index]] = count
    return Coloring(codes, np.concatenate([rgb(INK), np.resize(colors, (count, 3))]), Swatches("", (), ()))


def _recolored(clusters: Coloring, model: Coloring, ends: NDArray[np.intp]) -> Coloring:
    """Gives each cluster the colour of the cluster of `model` that it overlaps, as far as that is one to one."""
    from scipy.optimize import linear_sum_assignment

    table = max(clusters.table, model.table, key=len)
    overlaps = np.zeros((len(table) - 1, len(table) - 1))
    np.add.at(overlaps, (clusters.codes[ends], model.codes), 1)
    return clusters._replace(codes=linear_sum_assignment(overlaps, maximize=True)[1][clusters.codes], table=table)


def _draw_links(ax: Axes, ends: NDArray[np.intp], shared: Coloring, height: float, tangle: float) -> None:
    """The line from position i on the left goes to `ends[i]` on the right."""
    strip_bare(ax)
    set_leaf_limits(ax, False, -0.5, len(ends) - 0.5)
    starts = np.argsort(shared.codes > 0, kind="stable")  # coloured lines on top
    lines = straight("left")(np.c_[starts, ends[starts]].astype(float), np.tile([0.0, 1.0], (len(ends), 1)))
    colors = np.where(shared.codes[:, None] > 0, shared.colors, rgb(MISSING))[starts]
    width = np.clip(0.15 * 72 * height / len(ends), 0.3, 1.2)
    alpha = np.clip(72 * height / len(ends) / width, 0.03, 1)  # so that a crowd of lines shows its density
    ax.add_collection(LineCollection(list(lines), colors=colors, linewidths=width, alpha=alpha), autolim=False)
    ax.set_xlabel(f"Entanglement {tangle:.3f}", size=TEXT_SIZE, labelpad=17, **LITERAL)


def _draw_half(panel: Panel, half: _Half, width: float, height: float) -> Axes:
    count, shape, labels = len(half.tree), skeleton(half.tree), half.labels.fitted(height)
    positions = np.arange(count, dtype=float)
    colors = None if half.color_by is None else half.color_by.colors
    if labels.complete:
        panel.stack(half.side, labels.width)
    else:
        draw_strips(panel, half.side, distinct_strips(filter(None, [half.color_by])), Spans.around(positions), "top")
        draw_labels(panel, half.side, labels, positions, height, colors)
    ax = panel.band(half.side, width, 0.03)
    draw_tree_band(ax, half.side, half.tree, shape, half.cut.clusters, height)
    if labels.complete:
        write_labels(ax, OPPOSITE[half.side], labels, np.c_[np.full(count, shape.floor), positions], colors)
    if half.cut.height is not None:
        draw_cut_line(ax, straight(half.side)(np.array([-0.5, count - 0.5]), np.full(2, half.cut.height)))

    ticks, numbers = height_ticks(shape, "bottom", width)
    draw_height_axis(ax, "bottom", ticks, numbers, "Height")
    ax.spines["bottom"].set_position(("outward", 2))
    panel.stack(half.side, widest(numbers, NOTE_SIZE) / 2)
    panel.reserve("bottom", height_axis_room(shape, "bottom", None) + 0.03)
    ax.set_title(half.name, size=TEXT_SIZE, weight="bold", y=1, pad=5, **LITERAL)
    panel.reserve("top", line_height(TEXT_SIZE) + 0.05)
    return ax
