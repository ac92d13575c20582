"""`tanglegram`: two trees face to face, with a line between the two places of each leaf."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure, SubFigure

from fasthclust import _tree
from fasthclust._control import Progress
from fasthclust._tree import TreeLike, as_tree, entanglement, match_leaves
from fasthclust.plot._model.colors import Palette, color_variable
from fasthclust.plot._model.cuts import Cut, cut_tree, refuse_idle_palettes
from fasthclust.plot._model.lengths import inches
from fasthclust.plot._model.names import one_line, read_names, refuse_idle_italics
from fasthclust.plot._model.pairing import Half, recolored, shared_subtrees
from fasthclust.plot._model.palettes import category_colors, cluster_colors
from fasthclust.plot._print.height_axis import how_made
from fasthclust.plot._print.labels import MOST_BY_DEFAULT
from fasthclust.plot._print.setup import FigureSize, LegendPlace, Length, Size, read_setup
from fasthclust.plot._print.tanglegram import draw_tanglegram
from fasthclust.plot._results import Tanglegram

_MOST_MATCHED = 1000  # matching clusters takes cubic time


def tanglegram(
    left: TreeLike,
    right: TreeLike,
    *,
    untangle: bool = True,
    k: int | tuple[int | None, int | None] | None = None,
    color_by: Any = None,
    labels: Any = None,
    italic: bool = False,
    names: Sequence[str] | None = None,
    title: str | None = None,
    legend: LegendPlace = True,
    palette: Palette = None,
    cluster_palette: Palette = None,
    size: Size = None,
    figure_size: FigureSize = None,
    tree_size: Length | None = None,
    font_size: float | None = None,
    figure: Figure | SubFigure | None = None,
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
    color_by, labels, italic, palette, cluster_palette, title, legend, figure_size, font_size, figure
        As in `dendrogram`. Plain sequences are in the input order of `left`.
    names : (str, str), optional
        The headings of the trees. By default they say how each was made.
    size : (length, length), optional
        The width of each tree and the height of both. The figure adds room for the rest.
    tree_size : length, optional
        The width of each tree, also within a `figure_size`. 0 hides the trees.
    threads, progress
        As in `hclust`, for the untangling.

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
    count, setup = len(partners), read_setup(size, figure_size, font_size, legend, figure=figure)
    if tree_size is not None and setup.size[0] is not None:
        raise ValueError("Give the width of the trees either in size or as tree_size.")
    width = setup.size[0] if tree_size is None else inches(tree_size, "tree_size", may_be_zero=True)
    refuse_idle_italics([labels] if italic else [])
    refuse_idle_palettes(color_by, palette, k is not None, cluster_palette)
    if not untangle and (threads is not None or progress):
        raise ValueError("threads and progress have no effect with untangle=False. Omit them.")
    if names is not None and (isinstance(names, str) or len(names) != 2):
        raise ValueError(f"names must be one heading for each of the two trees, not {names!r}.")
    counts = k if isinstance(k, tuple | list) else (k, k)
    if len(counts) != 2:
        raise ValueError(f"k must be one number of clusters, or one for each of the two trees, not {k!r}.")
    known = trees[1].labels if trees[0].labels is None else trees[0].labels
    coloring = None if color_by is None else color_variable(color_by, known, count, "color_by", palette)
    leaf_names = read_names(labels, known, count, MOST_BY_DEFAULT, "labels", italic)
    if untangle:
        trees = list(_tree.untangle(*trees, threads=threads, progress=progress))

    # Each side's leaves from top to bottom, as observations of the left tree.
    orders = [trees[0].order, np.argsort(partners)[trees[1].order]]
    ends = np.argsort(orders[1])[orders[0]]
    shared = shared_subtrees(trees[0], trees[1], cluster_colors(8) if k is None else category_colors(8, ""))
    cuts = [cut_tree(tree, clusters, None, cluster_palette) for tree, clusters in zip(trees, counts, strict=True)]
    if cuts[0] and cuts[1] and max(len(cut.clusters.table) for cut in cuts if cut) <= _MOST_MATCHED:
        cuts[1] = cuts[1]._replace(clusters=recolored(cuts[1].clusters, cuts[0].clusters, ends))
    halves = [
        Half(
            tree,
            one_line(name),
            cut or Cut(shared.take(np.argsort(orders[0])[order]), None),
            leaf_names.take(order),
            coloring and coloring.take(order),
        )
        for tree, name, cut, order in zip(trees, names or map(how_made, trees), cuts, orders, strict=True)
    ]
    tangle = entanglement(*trees)
    axes = draw_tanglegram(halves, ends, shared, tangle, setup, width, title)
    return Tanglegram(axes["links"].figure.figure, axes, trees[0], trees[1], tangle)
