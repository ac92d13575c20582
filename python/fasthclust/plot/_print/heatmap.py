"""Draws a table whose rows and columns are already arranged."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from matplotlib.axes import Axes

from fasthclust._input import FloatArray
from fasthclust.plot._model.arrangement import Arrangement
from fasthclust.plot._model.colors import Scale
from fasthclust.plot._model.cuts import branch_keys
from fasthclust.plot._model.geometry import gapped_positions, skeleton
from fasthclust.plot._model.palettes import INK, lightness
from fasthclust.plot._print.branches import draw_tree_band
from fasthclust.plot._print.cells import Cells, Spans
from fasthclust.plot._print.labels import LeafLabels, draw_labels
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.placement import OPPOSITE, Side, is_horizontal, strip_bare
from fasthclust.plot._print.strips import distinct_strips, draw_strips
from fasthclust.plot._print.text import LITERAL, NOTE_SIZE, line_height, widest

_CELL = 0.24
_BLOCK_GAP = 0.05


class Edge(NamedTuple):
    """One axis as it is drawn: its tree and strips on `side`, and its labels opposite."""

    name: str
    side: Side
    arrangement: Arrangement
    labels: LeafLabels


def draw_heatmap(
    values: FloatArray,
    scale: Scale,
    rows: Edge,
    columns: Edge,
    numbers: list[str] | None,
    title: str | None,
    legend: bool,
    size: tuple[float | None, float | None],
) -> dict[str, Axes]:
    """`numbers` holds the text of each cell, row by row."""
    keys = [scale, *(strip.key for edge in (columns, rows) for strip in edge.arrangement.strips)]
    keys += branch_keys(columns.arrangement.cut, "column cluster") + branch_keys(rows.arrangement.cut, "row cluster")
    panel = Panel(None, keys if legend else [], title)
    ax = panel.ax
    strip_bare(ax)

    cell = (0.0, 0.0) if numbers is None else (widest(set(numbers), NOTE_SIZE) + 0.06, 1.3 * line_height(NOTE_SIZE))
    x, width = _lay_out(columns, size[0], cell[0], 6.0)
    y, height = _lay_out(rows, size[1], cell[1], 7.0)
    ax.add_image(Cells(ax, values, Spans.around(y), Spans.around(x), scale))
    ax.set(xlim=(-0.5, x[-1] + 0.5), ylim=(y[-1] + 0.5, -0.5))
    if numbers is not None:
        shrink = min(1, width / (x[-1] + 1) / cell[0], height / (y[-1] + 1) / cell[1])
        _write_numbers(ax, values, numbers, scale, x, y, NOTE_SIZE * shrink)

    axes = {"heatmap": ax} | _draw_edge(panel, rows, y, height) | _draw_edge(panel, columns, x, width)
    panel.finish(width, height)
    return axes


def _lay_out(edge: Edge, length: float | None, least_cell: float, usual: float) -> tuple[FloatArray, float]:
    """The position of each cell along an axis, and the length of that axis in inches."""
    blocks = edge.arrangement.blocks
    count, gaps = len(blocks), int(blocks[-1])
    cells = length or max(
        min(count * max(_CELL, min(0.5, 2 / count)), usual), edge.labels.least_length, count * least_cell
    )
    gap = min(_BLOCK_GAP, 0.15 * cells / max(gaps, 1))
    if length:
        cells -= gap * gaps
    return gapped_positions(blocks, gap * count / cells), cells + gap * gaps


def _draw_edge(panel: Panel, edge: Edge, positions: FloatArray, length: float) -> dict[str, Axes]:
    _, tree, cut, _, colorings = edge.arrangement
    strips = distinct_strips(colorings)[::-1]  # stacked outwards, so that they read in the order of their legends
    panel.stack(edge.side, 0.025 * bool(strips))
    name_end: Side = "right" if is_horizontal(edge.side) else "bottom"
    bands = draw_strips(panel, edge.side, strips, Spans.around(positions), name_end)
    axes = {f"{edge.name}_annotations[{strip.name}]": band for strip, band in zip(strips, bands, strict=True)}
    if tree is not None:
        band = axes[f"{edge.name}_tree"] = panel.band(edge.side, min(0.45 + len(tree) / 100, 0.95), 0.03)
        # Branches closer than a point would merge into a block of ink, so a large tree shows only its top.
        shape = skeleton(tree, positions, tips=min(len(tree), max(int(72 * length), 2)), trim=True)
        draw_tree_band(band, edge.side, tree, shape, cut and cut.clusters, length)
    share = len(positions) / (positions[-1] + 1) if edge.labels.complete else 1
    draw_labels(panel, OPPOSITE[edge.side], edge.labels.fitted(share * length), positions, length)
    return axes


def _write_numbers(
    ax: Axes, values: FloatArray, numbers: list[str], scale: Scale, x: FloatArray, y: FloatArray, size: float
) -> None:
    is_light = lightness(scale.cmap(scale.norm(values))) > 0.5
    for (down, across), light, text in zip(product(y, x), is_light.flat, numbers, strict=True):
        if text:
            color = INK if light else "white"
            ax.text(across, down, text, ha="center", va="center_baseline", size=size, color=color, **LITERAL)
