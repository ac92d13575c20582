"""`dendrogram`: reads its arguments into a scene, and hands that to one of the two layouts."""

from __future__ import annotations

from typing import Any, Literal, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from fasthclust._tree import TreeLike, as_tree
from fasthclust.plot._model.colors import Palette, Palettes, color_variable, color_variables
from fasthclust.plot._model.cuts import cut_tree, given_clusters, refuse_idle_palettes
from fasthclust.plot._model.figure_colors import FigureColors
from fasthclust.plot._model.geometry import skeleton
from fasthclust.plot._model.names import read_names, refuse_idle_italics
from fasthclust.plot._model.scene import Scene, read_node_text
from fasthclust.plot._print.circular import draw_circular
from fasthclust.plot._print.labels import MOST_BY_DEFAULT, leaf_labels
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.placement import SIDES, Side, strip_bare
from fasthclust.plot._print.rectangular import draw_rectangular
from fasthclust.plot._print.setup import FigureSize, LegendPlace, Size, read_setup
from fasthclust.plot._results import Dendrogram

_MOST_CIRCULAR_LABELS = 400


def dendrogram(
    tree: TreeLike,
    *,
    color_by: Any = None,
    annotations: Any = None,
    k: int | None = None,
    h: float | None = None,
    clusters: Any = None,
    orientation: Side | Literal["circular"] = "top",
    labels: Any = None,
    italic: bool = False,
    hang: float | None = None,
    truncate: int | None = None,
    node_text: Any = None,
    title: str | None = None,
    height_label: str | None = None,
    legend: LegendPlace = True,
    palette: Palette = None,
    palettes: Palettes = None,
    cluster_palette: Palette = None,
    size: Size = None,
    figure_size: FigureSize = None,
    font_size: float | None = None,
    ax: Axes | None = None,
    figure: Figure | SubFigure | None = None,
) -> Dendrogram:
    """Draw a tree, in a figure that is sized so that no text overlaps or is cut off.

    Parameters
    ----------
    tree : Tree or linkage matrix
    color_by : Series, dict, sequence or data frame of one variable, optional
        A variable that colours the labels, and a strip too if they are many or left out. A pandas Series, a dict or
        a frame is joined by label, and a plain sequence is taken in input order.
    annotations : data frame, Series, or dict or list of variables, optional
        Categorical or continuous variables, each drawn as a strip along the leaves.
    k, h : int and float, optional
        Colour the branches by the cut into `k` clusters or at height `h`, and draw the line of the cut.
    clusters : Series, dict or sequence, optional
        Colour the branches by these numbers or names. Leaves with a missing value are grey, as are those with a
        negative number or, if there are none, with 0. A branch over mixed clusters is black.
    orientation : {"top", "bottom", "left", "right", "circular"}
        Where the root is.
    labels : bool, list of labels, mask, dict or Series, optional
        All labels, none, or those listed or marked. By default all are written for up to 250 leaves (400 in a
        circle). A dict or Series gives names to write in the place of labels, and chooses them if it has only a few.
        For a tree without labels, a full list names the leaves, in input order.
    italic : bool
        Write the labels in italics.
    hang : float, optional
        End each leaf this share of the range of heights below its merge. R's default is 0.1.
    truncate : int, optional
        Show only this many top clusters, with their sizes. Strips then show what each cluster is made of.
    node_text : sequence or dict, optional
        Text for the merges, by their row in ``tree.Z``. Where texts would overlap, that of the larger cluster is
        written.
    title, height_label : str, optional
    legend : bool, "right", "bottom", "left" or "top"
        By default legends are on the right, or below if a figure of a given size is too narrow for that.
    palette, cluster_palette : dict, list of colours or colormap, optional
        The colours of `color_by`, and of the clusters.
    palettes : dict, optional
        A palette for each variable, by its name.
    size : (length, length), optional
        The width and height of the tree itself. The figure adds room for the text. A length is a number of inches,
        or text such as "89mm".
    figure_size : (length, length), optional
        The width and height of the whole figure, into which everything is fitted.
    font_size : float, optional
        The size of all text in points, and the title is a fifth larger. By default it follows matplotlib's settings
        if they have been changed.
    ax : Axes, optional
        Fit the tree, its labels and its legends into these axes. Labels shrink to fit, and below 4 points are
        left out unless `labels` asks for them.
    figure : Figure or SubFigure, optional
        Fill this, as if it were a figure of that `figure_size`.

    Returns
    -------
    Dendrogram
        Axes in which leaves are at 0, 1, 2 and so on, and the other axis is the height. Given `ax`, it is those
        axes, which have no ``save``: use `save`.

    Examples
    --------
    >>> import fasthclust as fh
    >>> tree = fh.Tree([[0, 2, 1.0, 2], [1, 3, 4.0, 3]], labels=["a", "b", "c"])
    >>> ax = fh.plot.dendrogram(tree, color_by={"a": "tumour", "b": "normal", "c": "tumour"}, k=2)
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['b', 'a', 'c']
    """
    tree = as_tree(tree)
    count, order = len(tree), tree.order
    if orientation not in (*SIDES, "circular"):
        raise ValueError(f'orientation must be "top", "bottom", "left", "right" or "circular", not {orientation!r}.')
    if hang is not None and not 0 <= hang < np.inf:
        raise ValueError(f"hang must be 0 or more, or None for leaves that end in line, not {hang!r}.")
    if truncate is not None and (not hasattr(truncate, "__index__") or truncate < 2):
        raise ValueError(f"truncate must be a whole number of clusters, 2 or more, not {truncate!r}.")
    setup = read_setup(size, figure_size, font_size, legend, ax, figure)
    refuse_idle_italics([labels] if italic else [])
    refuse_idle_palettes(color_by, palette, any(cut is not None for cut in (k, h, clusters)), cluster_palette)

    colors = FigureColors()
    cut = cut_tree(tree, k, h, cluster_palette)
    if cut is not None:
        colors.reserve(cut.clusters)
    if color_by is not None:
        color_by = colors.set_apart(
            color_variable(color_by, tree.labels, count, "color_by", palette, palettes).take(order)
        )
    strips = color_variables(annotations, tree.labels, count, "annotations", palettes)
    strips = [colors.set_apart(strip.take(order)) for strip in strips]
    variables = [coloring for coloring in (color_by, *strips) if coloring is not None]
    if clusters is not None:
        if cut is not None:
            raise ValueError("Colour the branches by one of k, h and clusters.")
        cut = given_clusters(clusters, tree.labels, order, "clusters", cluster_palette, palettes, variables, colors)
    colors.check(palettes)
    shape = skeleton(tree, tips=None if truncate is None else min(truncate, count), hang=hang)
    most = _MOST_CIRCULAR_LABELS if orientation == "circular" else MOST_BY_DEFAULT
    names = read_names(labels, tree.labels, count, most, "labels", italic).take(order)
    node_text = read_node_text(node_text, count)
    scene = Scene(tree, shape, names, color_by, strips, cut, node_text, height_label, hang is not None, orientation)
    texts = leaf_labels(scene.tip_names, most, setup.fonts)

    # Given axes keep their legends on the right as long as they can, as the panels next to them do.
    needed = 0.0 if ax is not None else 0.5 + texts.room() * (orientation not in ("top", "bottom"))
    with Panel(setup, scene.keys, title, lambda *_: needed, Dendrogram) as panel:
        strip_bare(panel.ax)
        if orientation == "circular":
            draw_circular(panel, scene, texts, setup.size)
        else:
            draw_rectangular(panel, scene, texts, orientation, setup.size)
    drawn = cast(Dendrogram, panel.ax)
    if ax is None:
        drawn._content = scene, title, setup.legend is not False
    return drawn
