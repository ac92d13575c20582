"""One or several heatmaps with the same rows: all that they show, in the order of display."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._distances import Distances
from fasthclust._input import Axis, FloatArray, Labels, Numbers, Table, as_table, read_numbers, standardize, take_labels
from fasthclust._input.arrays import require_dense_room
from fasthclust._input.kinds import is_sparse
from fasthclust.plot._model.arrangement import Arrangement, Request, arrange, matched
from fasthclust.plot._model.cell_text import cell_texts
from fasthclust.plot._model.charts import Chart, read_bars, read_boxes
from fasthclust.plot._model.clusterer import Clusterer
from fasthclust.plot._model.colors import Key, Scale, distinct_keys
from fasthclust.plot._model.cuts import branch_keys
from fasthclust.plot._model.figure_colors import FigureColors
from fasthclust.plot._model.lengths import inches
from fasthclust.plot._model.names import Names, one_line, read_names, refuse_idle_italics
from fasthclust.plot._model.value_scale import value_key, value_scale

MOST_LABELS = 130
_BYTES_PER_CELL = 80.0  # at the peak, which comes while the cells are averaged into pixels

# The arguments of `heatmap`, by name.
Arguments = Mapping[str, Any]


class Edge(NamedTuple):
    """One axis, called "row" or "col". `spaces` are the caller's own axes; they and `tree_size` are in inches."""

    name: str
    labels: Labels
    arrangement: Arrangement
    names: Names
    charts: dict[str, Chart]
    spaces: dict[str, float]
    tree_size: float | None

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.arrangement.order)

    @property
    def shows_tree(self) -> bool:
        return self.arrangement.forest is not None and self.tree_size != 0


class Sheet(NamedTuple):
    """One table. `rows` says where each row of the first table's input is in this one's."""

    values: FloatArray
    scale: Scale
    texts: NDArray[Any] | None
    columns: Edge
    rows: NDArray[np.intp]
    heading: str


class Board(NamedTuple):
    rows: Edge
    sheets: list[Sheet]

    @property
    def keys(self) -> list[Key]:
        """A cut needs no key, because its slices show their numbers in its colours."""
        edges = [*(sheet.columns for sheet in self.sheets), self.rows]
        keys: list[Key] = [value_key(sheet.values, sheet.scale) for sheet in self.sheets]
        keys += [strip.key for edge in edges for strip in edge.arrangement.strips]
        for edge in edges:
            if edge.shows_tree and not any(title.color for title in edge.arrangement.titles):
                keys += branch_keys(edge.arrangement.cut, "row cluster" if edge is self.rows else "column cluster")
        return distinct_keys(keys)


class _Read(NamedTuple):
    """A table as it was given and as it is shown, with the arguments that go with it."""

    arguments: Arguments
    given: Table
    table: Table
    rows: NDArray[np.intp]
    sparse: Numbers | None  # `given`, if it came as a sparse matrix


def build_board(tables: Sequence[Arguments], headings: Sequence[str]) -> Board:
    """The arguments for the rows are those of the first table."""
    reads = [_read(tables[0], None, headings[0])]
    reads += [_read(each, reads[0].table, heading) for each, heading in zip(tables[1:], headings[1:], strict=True)]
    _refuse_idle_arguments(tables)
    scales = [_scale(read, heading) for read, heading in zip(reads, headings, strict=True)]
    texts = [cell_texts(read.table, read.arguments["numbers"], read.arguments["cell_text"]) for read in reads]

    # Columns are mostly the samples, whose variables recur in other figures, so they have the first choice of colours.
    colors = FigureColors(_row_cut_size(tables[0]))
    columns = [_edge(read, "col", colors) for read in reads]
    rows = _edge(reads[0], "row", colors)
    sheets = []
    for read, scale, text, edge, heading in zip(reads, scales, texts, columns, headings, strict=True):
        colors.check(read.arguments["palettes"])
        cells = np.ix_(rows.arrangement.order, edge.arrangement.order)
        shown = None if text is None else text[cells]
        sheets.append(Sheet(read.table.values[cells], scale, shown, edge, read.rows, heading))
    return Board(rows, sheets)


def _read(arguments: Arguments, first: Table | None, heading: str) -> _Read:
    data, scale = arguments["data"], arguments["scale"]
    if scale not in (None, "rows", "columns"):
        raise ValueError(f'scale must be None, "rows" or "columns", not {scale!r}.')
    if isinstance(data, Distances):
        for name in ("metric", "row_metric", "col_metric"):
            if arguments[name] not in (None, "precomputed", data.metric):
                raise ValueError(f"{name} applies to observations, but the data are distances. Omit it.")
        data = Table(np.asarray(data.square()), data.labels, data.labels, has_missing=False)
        arguments = {**arguments, "metric": "precomputed", "row_metric": None, "col_metric": None}
    if scale is not None and arguments["metric"] == "precomputed":
        raise ValueError("scale applies to observations, but the data are distances.")
    numbers = read_numbers(data, arguments["label_column"], narrow=True, sparse=True)
    matrix: Any = numbers.values if is_sparse(numbers.values) else None
    if matrix is not None:
        require_dense_room(matrix, _BYTES_PER_CELL, "A heatmap draws every cell")
    given = as_table(data if isinstance(data, Table) else numbers)
    rows = np.arange(len(given.values))
    if first is not None:
        rows = matched(first.labels, len(first.values), given.labels, len(rows), f"The table {heading!r}")
        given = given._replace(values=given.values[rows], labels=take_labels(given.labels, rows))
    table = given
    if scale is not None:
        table = table._replace(values=standardize(table.values.T).T if scale == "rows" else standardize(table.values))
    sparse = None if matrix is None else Numbers(matrix.tocsr()[rows], given.labels, given.feature_labels)
    return _Read(arguments, given, table, rows, sparse)


def _scale(read: _Read, heading: str) -> Scale:
    scale, center, limits, title = (read.arguments[name] for name in ("scale", "center", "limits", "value_label"))
    if scale is not None and center is None and limits is None:
        center = 0.0
    if title is None:
        unit = "" if scale is None else "z-score" if heading else f"{scale[:-1]} z-score"
        title = f"{heading} {unit}".strip()
    return value_scale(read.table.values, center, limits, read.arguments["cmap"], title)


def _row_cut_size(arguments: Arguments) -> int:
    """The number of clusters, where the rows are cut and it is known beforehand."""
    counts = [arguments[name] for name in ("row_k", "row_split") if isinstance(arguments[name], int | np.integer)]
    return max([0, *counts]) if arguments["cluster_palette"] is None else 0


def _says_how(arguments: Arguments, prefix: str = "") -> list[str]:
    """The arguments that were given and that say how to cluster: those of one axis, or else those of both."""
    metric = arguments[f"{prefix}metric"]
    given = {
        f"{prefix}method": arguments[f"{prefix}method"] is not None,
        f"{prefix}metric": metric not in (None, "precomputed"),
        "optimal_ordering": not prefix and arguments["optimal_ordering"],
    }
    return [name for name, is_given in given.items() if is_given]


def _request(arguments: Arguments, prefix: str) -> Request:
    says_how = bool(_says_how(arguments) or _says_how(arguments, prefix))
    return Request(prefix, *(arguments[prefix + name] for name in Request._fields[1:-1]), says_how)  # type: ignore[call-arg]


def _refuse_idle_arguments(tables: Sequence[Arguments]) -> None:
    axes = [(tables[0], _request(tables[0], "row_")), *((each, _request(each, "col_")) for each in tables)]
    for arguments, request in axes:
        prefix = request.prefix
        if not request.is_clustered and (idle := _says_how(arguments, prefix)):
            raise ValueError(f"{idle[0]} has no effect, because {prefix}tree or {prefix}order sets the order. Omit it.")
        if arguments[f"{prefix}tree_size"] and not (request.is_clustered or request.has_own_tree):
            raise ValueError(f"{prefix}tree_size has no effect, because this axis has no tree. Omit it.")
    if not any(request.is_clustered for _, request in axes) and (idle := _says_how(tables[0])):
        raise ValueError(f"{idle[0]} has no effect, because neither axis is clustered here. Omit it.")
    for prefix in ("row_", "col_"):
        refuse_idle_italics([each[f"{prefix}labels"] for each in tables if each[f"{prefix}italic"]], prefix)
    if not tables[0]["legend"] and any(each["value_label"] is not None for each in tables):
        raise ValueError("value_label has no effect, because legend=False hides the colour bar. Omit one of them.")
    cuts = [
        part
        for _, each in axes
        for part in (each.k, each.h, each.clusters, each.split if np.isscalar(each.split) else None)
    ]
    if tables[0]["cluster_palette"] is not None and all(part is None for part in cuts):
        raise ValueError("cluster_palette colours the clusters of row_k, row_h or row_clusters, and none is given.")


def _edge(read: _Read, name: str, colors: FigureColors) -> Edge:
    arguments, table, prefix = read.arguments, read.table, f"{name}_"
    of: Axis = "rows" if name == "row" else "columns"
    labels, count = (
        (table.labels, len(table.values)) if name == "row" else (table.feature_labels, table.values.shape[1])
    )
    choice, italic = arguments[f"{prefix}labels"], arguments[f"{prefix}italic"]
    names = read_names(choice, labels, count, MOST_LABELS, f"{prefix}labels", italic)
    bars = read_bars(arguments[f"{prefix}bars"], labels, count, f"{prefix}bars")
    boxes = read_boxes(arguments[f"{prefix}boxes"], read.given, of, f"{prefix}boxes")
    spaces = {} if arguments[f"{prefix}axes"] is None else arguments[f"{prefix}axes"]
    if not isinstance(spaces, Mapping):
        raise TypeError(f'{prefix}axes must be a dict from a name to a thickness, such as {{"score": "12mm"}}.')
    spaces = {one_line(key): inches(size, f"{prefix}axes[{key!r}]") for key, size in spaces.items()}
    tree_size = arguments[f"{prefix}tree_size"]
    tree_size = None if tree_size is None else inches(tree_size, f"{prefix}tree_size", may_be_zero=True)

    arrangement = arrange(
        _request(arguments, prefix),
        labels,
        count,
        Clusterer(table, read.sparse, of, prefix, arguments),
        arguments["palettes"],
        arguments["cluster_palette"],
        colors,
    )
    charts: dict[str, Chart] = {}
    for kind, chart in [*(("bars", each) for each in bars), *(("boxes", each) for each in boxes)]:
        if (key := f"{prefix}{kind}[{chart.name}]") in charts:
            raise ValueError(f"{prefix}{kind} has two charts with the name {chart.name!r}. Name them with a dict.")
        charts[key] = chart.take(arrangement.order)
    return Edge(name, labels, arrangement, names.take(arrangement.order), charts, spaces, tree_size)
