"""`heatmap` and `heatmaps`: their arguments become a model, which is drawn."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.figure import Figure, SubFigure
from numpy.typing import NDArray

from fasthclust._control import Progress
from fasthclust._distances import Metric
from fasthclust._input import Axis, annotation, chosen_matrix, name_some, per_observation, take_labels
from fasthclust._tree import TreeLike
from fasthclust.plot._model.board import Arguments, Edge, build_board
from fasthclust.plot._model.colors import Palette, Palettes
from fasthclust.plot._model.names import one_line
from fasthclust.plot._print.heatmap import draw_board
from fasthclust.plot._print.setup import FigureSize, LegendPlace, Length, Size, read_setup
from fasthclust.plot._results import Heatmap, Heatmaps

_SETUP = ("size", "figure_size", "font_size", "legend", "ax", "figure")
_VARIABLES = ("split", "groups", "clusters", "annotations", "bars")


def heatmap(
    data: Any,
    *,
    scale: Axis | None = None,
    method: str | None = None,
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
    row_split: Any = None,
    col_split: Any = None,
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
    row_bars: Any = None,
    col_bars: Any = None,
    row_boxes: Any = None,
    col_boxes: Any = None,
    row_axes: Mapping[str, Length] | None = None,
    col_axes: Mapping[str, Length] | None = None,
    row_labels: Any = None,
    col_labels: Any = None,
    row_italic: bool = False,
    col_italic: bool = False,
    row_tree_size: Length | None = None,
    col_tree_size: Length | None = None,
    cmap: str | Colormap | None = None,
    center: float | None = None,
    limits: tuple[float, float] | None = None,
    value_label: str | None = None,
    numbers: bool | str = False,
    cell_text: Any = None,
    title: str | None = None,
    legend: LegendPlace = True,
    palettes: Palettes = None,
    cluster_palette: Palette = None,
    size: Size = None,
    figure_size: FigureSize = None,
    font_size: float | None = None,
    ax: Axes | None = None,
    figure: Figure | SubFigure | None = None,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Heatmap:
    """Cluster the rows and columns of a table, and draw it with its trees, annotations and legends.

    Where there are more rows or columns than pixels, they are averaged. Missing cells are grey. A tree
    with more leaves than fit side by side shows its top.

    Parameters
    ----------
    data : data frame, array, AnnData or Distances
        Distances are drawn as a square, and both axes are clustered on them. With AnnData, a variable of the rows may
        be given as the name of a column of ``.obs``, and one of the columns as that of a column of ``.var``.
    scale : {"rows", "columns"}, optional
        Turn each row, or each column, into z-scores before clustering and drawing. A constant one is grey.
    method, metric : str
        As in `hclust`, for both axes. By default they are complete linkage and Euclidean distance.
    row_method, col_method, row_metric, col_metric : str, optional
        The same for one axis.
    optimal_ordering : bool
        Put the leaves of the trees that are computed here in the order that makes neighbours most alike.
    row_tree, col_tree : Tree, linkage matrix or False, optional
        A ready tree, matched by label, or False to keep the input's order.
    row_order, col_order : sequence, optional
        All labels, or else all positions, in the order to show. That axis is not clustered.
    row_split, col_split : Series, dict, sequence, data frame or list of variables, optional
        Slice the axis by each combination of these variables, cluster within each slice, and title the slices. A
        ready tree is pruned to each slice, and an order is kept within it. A number is the same as `row_k`.
    row_groups, col_groups : Series, dict or sequence, optional
        Sort the axis by group, with gaps and a strip. The groups are clustered only if a method, a metric or an
        optimal ordering is asked for. With a ready tree or an order, they follow each other as they first appear in it.
    row_k, col_k, row_h, col_h : int and float, optional
        Cut that tree into k clusters, or at height h. The clusters get gaps, numbers and coloured branches.
    row_clusters, col_clusters : Series, dict or sequence, optional
        Colour the branches by these clusters, as in `dendrogram`.
    row_annotations, col_annotations : data frame, Series, or dict or list of variables, optional
        Variables to draw as strips. They are joined by label; plain sequences are taken in input order.
    row_bars, col_bars : data frame, Series, or dict or list of variables, optional
        Numbers to draw as bars, in a chart for each variable.
    row_boxes, col_boxes : True, table or dict of those by name, optional
        A box plot for each row, or column, of a table. True stands for `data`, before it is scaled.
    row_axes, col_axes : dict, optional
        The thickness of empty axes to draw in, by name. See `Heatmap` for the axes and the positions in them.
    row_labels, col_labels : bool, list of labels, mask, dict or Series, optional
        As `labels` in `dendrogram`. By default an axis is labelled if it has up to 130 entries.
    row_italic, col_italic : bool
        Write those labels in italics.
    row_tree_size, col_tree_size : length, optional
        The thickness of a tree, in inches or as text such as "8mm". 0 hides it, and keeps its order.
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
    cell_text : table, optional
        Text for the cells, such as stars, after their numbers if those are written. A data frame is joined by label.
        True is a star, and False, "" and missing values are nothing.
    title : str, optional
    palettes : dict, optional
        A dict, list of colours or colormap for each variable, by its name.
    cluster_palette : dict, list of colours or colormap, optional
    size : (length, length), optional
        The width and height of the cells together. The figure adds room for all else.
    legend, figure_size, font_size, ax, figure
        As in `dendrogram`.
    label_column, layer, use_rep, threads, progress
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
    return _draw([locals()], [""], None)[0]


def heatmaps(
    tables: Mapping[Any, Any],
    *,
    each: Mapping[Any, Mapping[str, Any]] | None = None,
    widths: Sequence[float] | None = None,
    **options: Any,
) -> Heatmaps:
    """Draw several tables side by side, with the rows of the first, in its order and its slices.

    Parameters
    ----------
    tables : dict
        Each table by its heading. The rows of the others are joined to those of the first by label.
    each : dict, optional
        For some headings, a dict of the arguments of `heatmap` that apply to that table's values and columns.
    widths : sequence of float, optional
        The relative widths of the tables. By default they go with the square root of the number of columns.
    **options
        Arguments of `heatmap` for the rows and the figure, and those that all tables share.

    Returns
    -------
    Heatmaps

    Examples
    --------
    >>> import fasthclust as fh
    >>> tables = {"Expression": [[1, 9], [8, 0], [2, 9]], "Mutations": [[0], [1], [0]]}
    >>> result = fh.plot.heatmaps(tables, each={"Mutations": {"cmap": "Greys"}})
    >>> result["Mutations"].data.ravel()
    array([1., 0., 0.])
    """
    if not isinstance(tables, Mapping) or not tables:
        raise TypeError("tables must be a dict from a heading to a table, with at least one entry.")
    each = each or {}
    if unknown := [name for name in each if name not in tables]:
        raise ValueError(f"each names {name_some(unknown)}, but the tables are {name_some(list(tables))}.")
    for name in (name for own in each.values() for name in own):
        if name.startswith("row_") or name in (*_SETUP, "title"):
            raise ValueError(f"{name} is the same for all tables. Pass it to heatmaps itself, not in each.")
    if widths is not None and not (np.shape(widths) == (len(tables),) and all(0 < x < np.inf for x in widths)):
        raise ValueError(f"widths must be a positive number for each of the {len(tables)} tables, not {widths!r}.")
    bound = [
        inspect.signature(heatmap).bind(data, **options | dict(each.get(name, {}))) for name, data in tables.items()
    ]
    for arguments in bound:
        arguments.apply_defaults()
    parts = _draw([one.arguments for one in bound], [one_line(name) for name in tables], widths)
    return Heatmaps(dict(zip(tables, parts, strict=True)))


def _draw(tables: Sequence[Arguments], headings: Sequence[str], widths: Sequence[float] | None) -> list[Heatmap]:
    setup, title = read_setup(*(tables[0][name] for name in _SETUP)), tables[0]["title"]
    board = build_board([_looked_up(table, place == 0) for place, table in enumerate(tables)], headings)
    rows, results = board.rows.arrangement, []
    for sheet, (axes, y, x) in zip(board.sheets, draw_board(board, setup, title, widths), strict=True):
        columns = sheet.columns.arrangement
        labels = take_labels(board.rows.labels, rows.order), take_labels(sheet.columns.labels, columns.order)
        result = Heatmap(
            figure=axes["heatmap"].figure.figure,
            axes=axes,
            row_tree=rows.tree,
            col_tree=columns.tree,
            row_order=sheet.rows[rows.order],
            col_order=columns.order,
            data=per_observation(sheet.values, *labels),
            row_trees=rows.trees,
            col_trees=columns.trees,
            row_clusters=_labelled(rows.clusters, board.rows, "cluster"),
            col_clusters=_labelled(columns.clusters, sheet.columns, "cluster"),
            row_positions=_labelled(y[np.argsort(rows.order)], board.rows, "position"),
            col_positions=_labelled(x[np.argsort(columns.order)], sheet.columns, "position"),
            _content=(board, title, setup.legend is not False),
        )
        results.append(result)
    return results


def _looked_up(arguments: Arguments, sets_rows: bool) -> Arguments:
    """The arguments, with the parts of an AnnData object that they name in the place of the names."""
    data = chosen_matrix(arguments["data"], arguments["layer"], arguments["use_rep"])
    found = {**arguments, "data": data}
    for name, given in arguments.items():
        side, _, kind = name.partition("_")
        # A list of labels picks those to write, and names no columns.
        takes_names = kind in _VARIABLES or (kind == "labels" and isinstance(given, str))
        if takes_names and (side == "col" or (side == "row" and sets_rows)):
            found[name] = annotation(data, given, "rows" if side == "row" else "columns", name)
    return found


def _labelled(values: NDArray[Any] | None, edge: Edge, name: str) -> Any:
    return None if values is None else per_observation(values, edge.labels, name)
