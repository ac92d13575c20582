"""`heatmap`: scales a table, arranges its two axes and has it drawn."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from fasthclust._clustering.hclust import hclust
from fasthclust._control import Progress
from fasthclust._distances import Distances, Metric
from fasthclust._input import Axis, FloatArray, Table, as_table, per_observation, standardize, take_labels
from fasthclust._tree import Tree, TreeLike
from fasthclust.plot._model.arrangement import Request, arrange
from fasthclust.plot._model.colors import Palette, Palettes
from fasthclust.plot._model.figure_colors import FigureColors
from fasthclust.plot._model.names import read_names, with_minus
from fasthclust.plot._model.value_scale import value_scale
from fasthclust.plot._print.heatmap import Edge, draw_heatmap
from fasthclust.plot._print.labels import leaf_labels
from fasthclust.plot._print.panel import main_size

_MOST_LABELS = 130
_MOST_NUMBERS = 5000


@dataclass(frozen=True, eq=False)
class Heatmap:
    """A drawn heatmap.

    Attributes
    ----------
    figure : Figure
    axes : dict of Axes
        "heatmap", and where they are drawn "row_tree", "col_tree", "row_annotations[name]" and
        "col_annotations[name]".
    row_tree, col_tree : Tree or None
    row_order, col_order : ndarray
        The input's positions, from top to bottom and from left to right.
    data : DataFrame or ndarray
        The values as they are shown: scaled and reordered. It is a pandas frame if the input was one.
    """

    figure: Figure
    axes: dict[str, Axes] = field(repr=False)
    row_tree: Tree | None
    col_tree: Tree | None
    row_order: NDArray[np.intp] = field(repr=False)
    col_order: NDArray[np.intp] = field(repr=False)
    data: Any = field(repr=False)


def heatmap(
    data: Any,
    *,
    scale: Axis | None = None,
    method: str = "complete",
    metric: Metric = None,
    row_method: str | None = None,
    col_method: str | None = None,
    row_metric: Metric = None,
    col_metric: Metric = None,
    optimal_ordering: bool = False,
    row_tree: TreeLike | Literal[False] | None = None,
    col_tree: TreeLike | Literal[False] | None = None,
    row_order: Any = None,
    col_order: Any = None,
    row_groups: Any = None,
    col_groups: Any = None,
    row_k: int | None = None,
    col_k: int | None = None,
    row_h: float | None = None,
    col_h: float | None = None,
    row_clusters: Any = None,
    col_clusters: Any = None,
    row_annotations: Any = None,
    col_annotations: Any = None,
    row_labels: Any = None,
    col_labels: Any = None,
    cmap: str | Colormap | None = None,
    center: float | None = None,
    limits: tuple[float, float] | None = None,
    value_label: str | None = None,
    numbers: bool | str = False,
    title: str | None = None,
    legend: bool = True,
    palettes: Palettes = None,
    cluster_palette: Palette = None,
    size: tuple[float | None, float | None] | None = None,
    label_column: Any = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Heatmap:
    """Cluster the rows and columns of a table, and draw it with its trees, annotations and legends.

    Where there are more rows or columns than pixels, they are averaged. Missing cells are grey. A tree
    with more leaves than fit side by side shows its top.

    Parameters
    ----------
    data : data frame, array, AnnData or Distances
        Distances are drawn as a square, and both axes are clustered on them.
    scale : {"rows", "columns"}, optional
        Turn each row, or each column, into z-scores before clustering and drawing. A constant one is grey.
    method, metric : str
        As in `hclust`, for both axes.
    row_method, col_method, row_metric, col_metric : str, optional
        The same for one axis.
    optimal_ordering : bool
        Put the leaves of the trees that are computed here in the order that makes neighbours most alike.
    row_tree, col_tree : Tree, linkage matrix or False, optional
        A ready tree, matched by label, or False to keep the input's order.
    row_order, col_order : sequence, optional
        All labels, or else all positions, in the order to show. That axis is not clustered.
    row_groups, col_groups : Series, dict or sequence, optional
        Open a gap wherever the group changes. Without a ready tree or an order, the axis is sorted by group.
    row_k, col_k, row_h, col_h : int and float, optional
        Cut that tree into k clusters, or at height h. The clusters get gaps and coloured branches.
    row_clusters, col_clusters : Series, dict or sequence, optional
        Colour the branches by these clusters, as in `dendrogram`.
    row_annotations, col_annotations : data frame, Series or dict of variables, optional
        Variables to draw as strips. They are joined by label; plain sequences are taken in input order.
    row_labels, col_labels : bool or list of labels, optional
        All labels, none, or those listed. By default an axis is labelled if it has up to 130 entries.
        For an axis without labels, a full list names its entries, in input order.
    cmap : str or Colormap, optional
    center : float, optional
        The middle of a diverging scale. By default it is 0 for values that lie on both sides of zero, and other
        values get a sequential scale.
    limits : (float, float), optional
        The ends of the scale. By default they enclose the bulk of the values, and outliers take the end colours.
    value_label : str, optional
        The title of the colour bar.
    numbers : bool or str
        Write each value in its cell. A string, such as ``".1f"``, is the format.
    title : str, optional
    legend : bool
    palettes : dict, optional
        A dict, list of colours or colormap for each variable, by its name.
    cluster_palette : dict, list of colours or colormap, optional
    size : (float, float), optional
        The width and height of the cells together, in inches. The figure adds room for all else.
    label_column, threads, progress
        As in `hclust`.

    Returns
    -------
    Heatmap

    Examples
    --------
    >>> import fasthclust as fh
    >>> result = fh.plot.heatmap([[1, 9, 2], [8, 0, 7], [2, 9, 1]], col_annotations={"batch": ["a", "b", "a"]})
    >>> result.data
    array([[0., 8., 7.],
           [9., 1., 2.],
           [9., 2., 1.]])
    """
    if scale not in (None, "rows", "columns"):
        raise ValueError(f'scale must be None, "rows" or "columns", not {scale!r}.')
    if isinstance(data, Distances):
        data, metric = Table(np.asarray(data.square()), data.labels, data.labels, has_missing=False), "precomputed"
    table = as_table(data, label_column=label_column)
    lengths = main_size(size)
    if numbers and table.values.size > _MOST_NUMBERS:
        raise ValueError(f"Numbers fit in up to {_MOST_NUMBERS:,} cells, and the table has {table.values.size:,}.")
    if scale is not None:
        table = table._replace(values=standardize(table.values.T).T if scale == "rows" else standardize(table.values))
        center = 0.0 if center is None and limits is None else center
    if value_label is None:
        value_label = "" if scale is None else f"{scale[:-1]} z-score"
    colors = value_scale(table.values, center, limits, cmap, value_label)

    cluster = partial(_cluster, table, scale, optimal_ordering, threads, progress)
    # Columns are mostly the samples, whose variables recur in other figures, so they have the first choice of colours.
    in_use = FigureColors()
    columns = arrange(
        Request("col_", col_tree, col_order, col_groups, col_k, col_h, col_clusters, col_annotations),
        table.feature_labels,
        table.values.shape[1],
        partial(cluster, "columns", col_method or method, col_metric or metric),
        palettes,
        cluster_palette,
        in_use,
    )
    rows = arrange(
        Request("row_", row_tree, row_order, row_groups, row_k, row_h, row_clusters, row_annotations),
        table.labels,
        table.values.shape[0],
        partial(cluster, "rows", row_method or method, row_metric or metric),
        palettes,
        cluster_palette,
        in_use,
    )
    values = table.values[np.ix_(rows.order, columns.order)]
    row_names = read_names(row_labels, table.labels, len(rows.order), _MOST_LABELS, "row_labels")
    col_names = read_names(col_labels, table.feature_labels, len(columns.order), _MOST_LABELS, "col_labels")
    row_texts = leaf_labels(row_names.take(rows.order), _MOST_LABELS)
    col_texts = leaf_labels(col_names.take(columns.order), _MOST_LABELS)
    edges = Edge("row", "left", rows, row_texts), Edge("col", "top", columns, col_texts)
    axes = draw_heatmap(values, colors, *edges, _cell_texts(values, numbers), title, legend, lengths)

    shown = per_observation(
        values, take_labels(table.labels, rows.order), take_labels(table.feature_labels, columns.order)
    )
    return Heatmap(axes["heatmap"].figure.figure, axes, rows.tree, columns.tree, rows.order, columns.order, shown)


def _cluster(
    table: Table,
    scale: Axis | None,
    optimal: bool,
    threads: int | None,
    progress: Progress,
    of: Axis,
    method: str,
    metric: Metric,
) -> Tree:
    if scale == of:
        # A constant row has no z-scores to be compared by. It is clustered as one that never leaves its mean.
        constant = np.isnan(table.values).all(axis=1 if of == "rows" else 0, keepdims=True)
        table = table._replace(values=np.where(constant, 0.0, table.values))
    tree = hclust(table, method, metric, of=of, threads=threads, progress=progress)
    return tree.optimal_order(table, metric, of=of, threads=threads, progress=progress) if optimal else tree


def _cell_texts(values: FloatArray, numbers: bool | str) -> list[str] | None:
    if not numbers:
        return None
    present = np.abs(values[~np.isnan(values)])
    if not isinstance(numbers, str):
        largest = present.max(initial=0)
        is_whole = (present == np.rint(present)).all() or largest >= 100
        numbers = (
            ".2g" if largest >= 1e6 or 0 < largest < 0.1 else ".0f" if is_whole else ".1f" if largest >= 10 else ".2f"
        )
    texts = [
        "" if np.isnan(value) else format(int(value) if numbers.endswith("d") else value, numbers)
        for value in values.flat
    ]
    return [with_minus(text) for text in texts]
