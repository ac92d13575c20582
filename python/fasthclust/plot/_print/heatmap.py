"""Fits one or several heatmaps with the same rows into their place, and draws them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from fasthclust._input import FloatArray
from fasthclust.plot._model.board import Board, Sheet
from fasthclust.plot._model.geometry import Spans
from fasthclust.plot._model.palettes import INK, lightness
from fasthclust.plot._print.cells import Cells
from fasthclust.plot._print.edges import EdgeLayout
from fasthclust.plot._print.panel import Margins, Panel, follow
from fasthclust.plot._print.placement import Attached, attach, strip_bare
from fasthclust.plot._print.setup import Fonts, Setup
from fasthclust.plot._print.text import LITERAL, line_height, shortened, widest

_TABLE_GAP = 0.12
_HEADING_GAP = 0.04
_CELLS_SHARE = 0.52  # of the width and of the height, which trees, charts and labels give way to keep
_TREE_SHARE = 0.11
_LEAST_TEXT_SHARE = 0.17


class Drawn(NamedTuple):
    """The axes of one table, and the positions of its rows and columns in them, in the order of display."""

    axes: dict[str, Axes]
    y: FloatArray
    x: FloatArray


@dataclass(frozen=True)
class _Layout:
    rows: EdgeLayout
    columns: list[EdgeLayout]
    heading_room: float

    @property
    def gaps(self) -> list[float]:
        """Between the tables, with room for the names of one's strips and for the value axes of the next."""
        pairs = zip(self.columns, self.columns[1:], strict=False)
        return [_TABLE_GAP + left.name_room(self.rows.text_room) + right.axis_room for left, right in pairs]

    @property
    def across(self) -> float:
        """The width of all but the cells."""
        right = max(self.rows.far, self.columns[-1].name_room(self.rows.text_room))
        return max(self.rows.near, self.columns[0].axis_room) + sum(self.gaps) + right

    @property
    def top(self) -> float:
        return max(each.near for each in self.columns)

    @property
    def down(self) -> float:
        """The height of all but the cells."""
        bottom = max(*(each.far for each in self.columns), self.rows.name_room(self.columns[0].text_room))
        return self.top + self.heading_room + bottom

    def along(self, widths: FloatArray, height: float) -> _Layout:
        columns = [replace(each, length=width) for each, width in zip(self.columns, widths, strict=True)]
        return replace(self, rows=replace(self.rows, length=height), columns=columns)


def draw_board(board: Board, setup: Setup, title: str | None, shares: Sequence[float] | None) -> list[Drawn]:
    """`shares` are the relative widths of the tables."""
    fonts = setup.fonts
    heading_room = (_HEADING_GAP + line_height(fonts.text)) * any(sheet.heading for sheet in board.sheets)
    columns = [EdgeLayout.of(sheet.columns, fonts) for sheet in board.sheets]
    layout = _Layout(EdgeLayout.of(board.rows, fonts), columns, heading_room)
    weights = np.sqrt([sheet.columns.count for sheet in board.sheets]) if shares is None else np.array(shares, float)
    weights /= weights.sum()

    def needed(width: float, height: float) -> float:
        return _first_guess(layout, weights, width, height).across

    with Panel(setup, board.keys, title, needed) as panel:
        if panel.grows:
            widths, height = _natural_size(layout, board.sheets, weights, setup.size, shares is not None)
            layout = layout.along(widths, height)
        else:
            layout, widths, height = _fitted(layout, weights, panel, shares is not None)
        drawn = _draw(panel, board, layout, widths, height)
        panel.finish(widths.sum() + sum(layout.gaps), height)
    return drawn


def _text_cell(sheet: Sheet, fonts: Fonts) -> tuple[float, float]:
    """The width and the height that a cell needs for its text."""
    texts = set() if sheet.texts is None else set(sheet.texts.flat) - {""}
    if not texts:
        return 0.0, 0.0
    is_stars = not "".join(texts).strip("*")
    return widest(texts, fonts.note) + 0.06 * (not is_stars), line_height(fonts.note) * (0.6 if is_stars else 1.3)


def _natural_size(
    layout: _Layout, sheets: list[Sheet], weights: FloatArray, size: tuple[float | None, float | None], keep: bool
) -> tuple[FloatArray, float]:
    """With `keep`, the widths stay in the proportions of the `weights`."""
    # Text in a few cells of a large table does not blow the figure up.
    cells = np.minimum(
        [_text_cell(each, layout.rows.fonts) for each in sheets],
        [30 / np.array(each.values.shape[::-1]) for each in sheets],
    )
    usual = (6.0 if len(sheets) == 1 else 8.0) * weights
    widths = np.array(
        [each.natural_length(*sizes) for each, *sizes in zip(layout.columns, usual, cells[:, 0], strict=True)]
    )
    if size[0] or keep:
        widths = weights * (size[0] or (widths / weights).max())
    return widths, size[1] or layout.rows.natural_length(7.0, cells[:, 1].max())


def _first_guess(layout: _Layout, weights: FloatArray, width: float, height: float) -> _Layout:
    """Trees in proportion to the figure, and text fitted to cells that take most of it."""
    share = min(_TREE_SHARE * min(width, height) / 0.8 + 0.05, 1)
    rows = replace(layout.rows, share=share, text_room=0.3 * width)
    columns = [replace(each, share=share, text_room=0.25 * height) for each in layout.columns]
    return replace(layout, rows=rows, columns=columns).along(0.85 * width * weights, 0.85 * height)


def _fitted(layout: _Layout, weights: FloatArray, panel: Panel, keep: bool) -> tuple[_Layout, FloatArray, float]:
    """The layout, and the size of the cells that it leaves.

    The labels of each axis take room from the other, so this goes round until the text fits the cells that are left.
    """
    (width, height), room = panel.space, (panel.room(True), panel.room(False))
    start = _first_guess(layout, weights, width, height)
    assumed, rounds = np.array(room), 0
    while True:
        widths = assumed[0] * weights if keep else _widened(start.columns, weights, assumed[0])
        layout = start.along(widths, assumed[1])
        rows = _squeezed(layout.rows, layout.across - room[0] + _CELLS_SHARE * width, width)
        excess = layout.down - room[1] + _CELLS_SHARE * height
        # Trees also give way if that is all it takes to label the rows.
        lacking = layout.down - room[1] + 1.01 * rows.length_for_labels
        if lacking <= min(each.flexible for each in layout.columns) / 2:
            excess = max(excess, lacking)
        layout = replace(layout, rows=rows, columns=[_squeezed(each, excess, height) for each in layout.columns])
        left = np.maximum([room[0] - layout.across, room[1] - layout.down], 0.05 * np.array(panel.space))
        rounds += 1
        if (left >= assumed - 1e-9).all() and (rounds > 3 or np.allclose(left, assumed)):
            return layout, widths * left[0] / assumed[0], float(left[1])
        assumed = left if rounds < 3 else np.minimum(assumed, np.where(left < assumed, 0.99 * left, left))


def _widened(columns: list[EdgeLayout], weights: FloatArray, total: float) -> FloatArray:
    """The widths of the tables, of which narrow ones grow by up to a half if that lets them be labelled."""
    widths = total * weights
    needs = 1.01 * np.array([each.length_for_labels for each in columns])
    grows = (widths < needs) & (needs < 1.5 * widths)
    if needs[grows].sum() > 0.6 * total or grows.all():
        return np.asarray(widths)
    rest = (total - needs[grows].sum()) / widths[~grows].sum()
    return np.asarray(np.where(grows, needs, rest * widths))


def _squeezed(edge: EdgeLayout, excess: float, whole: float) -> EdgeLayout:
    """Takes `excess` inches from trees and charts, down to half of their thickness, and then from long text."""
    if excess <= 0:
        return edge
    taken = min(excess, edge.flexible / 2)
    longest = min(max(edge.label_room, _LEAST_TEXT_SHARE * whole), edge.text_room)
    text_room = edge.text_room if taken == excess else max(longest - excess + taken, _LEAST_TEXT_SHARE * whole)
    return replace(edge, share=edge.share * (1 - taken / (edge.flexible or 1)), text_room=text_room)


def _draw(panel: Panel, board: Board, layout: _Layout, widths: FloatArray, height: float) -> list[Drawn]:
    strip_bare(panel.ax)
    tables = [panel] if len(widths) == 1 else _divide(panel, widths, layout.gaps)
    y, drawn = layout.rows.positions(height), []
    for margins, sheet, columns, width in zip(tables, board.sheets, layout.columns, widths, strict=True):
        ax, x = margins.ax, columns.positions(width)
        ax.add_image(Cells(ax, sheet.values, Spans.around(y), Spans.around(x), sheet.scale))
        ax.set(xlim=(-0.5, x[-1] + 0.5), ylim=(y[-1] + 0.5, -0.5))
        _write_texts(ax, sheet, x, y, panel.fonts, width / (x[-1] + 1), height / (y[-1] + 1))
        drawn.append(Drawn({"heatmap": ax} | columns.draw(margins, margins, width, layout.rows.text_room), y, x))
        if sheet.heading:
            (heading,) = shortened([sheet.heading], panel.fonts.text, width + _TABLE_GAP, "bold")
            pad = 72 * (layout.top + _HEADING_GAP)
            ax.set_title(heading, y=1, pad=pad, size=panel.fonts.text, weight="bold", **LITERAL)
    row_axes = layout.rows.draw(tables[0], tables[-1], height, layout.columns[0].text_room)
    for each in drawn:
        each.axes.update(row_axes)
    if len(tables) > 1:
        for other in tables[1:]:
            follow(tables[0].ax, other.ax, "ylim")
        panel.reserve("left", tables[0].margin("left"))
        panel.reserve("right", tables[-1].margin("right"))
        panel.reserve("top", layout.top + layout.heading_room)
        panel.reserve("bottom", max(each.margin("bottom") for each in tables))
    return drawn


def _divide(panel: Panel, widths: FloatArray, gaps: list[float]) -> list[Margins]:
    """Axes side by side within the panel's own."""
    starts = np.r_[0, np.cumsum(widths[:-1] + gaps)]
    whole = starts[-1] + widths[-1]
    tables = []
    for start, width in zip(starts, widths, strict=True):
        ax = attach(Attached(panel.ax, (start / whole, 0, (start + width) / whole, 1), (0, 0, 0, 0)))
        strip_bare(ax)
        tables.append(Margins(ax, panel.fonts))
    return tables


def _write_texts(
    ax: Axes, sheet: Sheet, x: FloatArray, y: FloatArray, fonts: Fonts, width: float, height: float
) -> None:
    """Text shrinks to cells of this `width` and `height`, since it would otherwise cover its neighbours."""
    needed = _text_cell(sheet, fonts)
    if sheet.texts is None or not needed[0]:
        return
    size = max(fonts.note * min(1, width / needed[0], height / needed[1]), 1)
    rows, columns = np.nonzero(sheet.texts != "")
    is_light = lightness(sheet.scale.cmap(sheet.scale.norm(sheet.values[rows, columns]))) > 0.5
    for row, column, light in zip(rows, columns, is_light, strict=True):
        text = sheet.texts[row, column]
        # A star stands in the upper half of its line.
        drop = 0.14 * size / 72 / height * (not text.strip("*"))
        style = {"ha": "center", "va": "center_baseline", "color": INK if light else "white", **LITERAL}
        ax.text(x[column], y[row] + drop, text, size=size, **style)
