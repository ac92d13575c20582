"""Legends and colour bars, packed in columns beside some axes or in rows above or below them."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation

from fasthclust.plot._model.colors import Key, Scale, Swatches
from fasthclust.plot._model.palettes import MISSING, lightness, rgb
from fasthclust.plot._print.placement import Attached, attach
from fasthclust.plot._print.setup import Fonts
from fasthclust.plot._print.text import LITERAL, line_height, shortened, text_widths, widest

_MOST_ROWS = 20
# In font sizes.
_HANDLE, _HANDLE_GAP, _ROW_GAP, _COLUMN_GAP, _LINE = 1.0, 0.45, 0.28, 0.9, 1.12


class _Spot(NamedTuple):
    """A point that lies some inches from a corner of the axes."""

    ax: Axes
    corner: tuple[int, int]
    right: float
    up: float

    @property
    def transform(self) -> Any:
        return self.ax.transAxes + ScaledTranslation(self.right, self.up, self.ax.figure.dpi_scale_trans)


class _SwatchLegend:
    def __init__(self, key: Swatches, fonts: Fonts, longest: float) -> None:
        self._key, self._fonts = key.abridged(), fonts
        self._names = shortened(list(self._key.names), fonts.legend, longest)
        self._widths = text_widths(self._names, fonts.legend)
        (self._title,) = shortened([key.title], fonts.legend_title, longest, "bold")
        self._title_width = widest([self._title], fonts.legend_title, "bold")

    def size(self, rows: int, lying: bool) -> tuple[float, float]:
        em = self._fonts.legend / 72
        columns = np.array_split(self._widths, ceil(len(self._names) / rows))
        width = sum(column.max() + em * (_HANDLE + _HANDLE_GAP + _COLUMN_GAP) for column in columns) - em * _COLUMN_GAP
        heading = (_LINE * self._fonts.legend_title / 72 + _ROW_GAP * em) * bool(self._title)
        return max(width, self._title_width), heading + em * (len(columns[0]) * (_LINE + _ROW_GAP) - _ROW_GAP)

    def draw(self, spot: _Spot, rows: int, lying: bool) -> None:
        ax, blanks = spot.ax, [" "] * len(self._names)
        handles = [self._handle(color) for color in self._key.colors]
        style: dict[str, Any] = {
            "loc": "upper left",
            "ncols": ceil(len(self._names) / rows),
            "frameon": False,
            "alignment": "left",
            "fontsize": self._fonts.legend,
            "title_fontproperties": {"size": self._fonts.legend_title, "weight": "bold"},
            "borderpad": 0,
            "borderaxespad": 0,
            "labelspacing": _ROW_GAP,
            "columnspacing": _COLUMN_GAP,
            "handlelength": _HANDLE,
            "handleheight": _HANDLE + 0.1,
            "handletextpad": _HANDLE_GAP,
        }
        # The names are set afterwards, because some versions of matplotlib drop those that start with "_".
        if ax.get_legend() is None:
            legend = ax.legend(handles, blanks, **style)
        else:
            legend = Legend(ax, handles, blanks, **style)
            ax.add_artist(legend).set_clip_on(False)
        legend.set_title(self._title)
        legend.get_title().set(**LITERAL)
        for text, name in zip(legend.get_texts(), self._names, strict=True):
            text.set(text=name, **LITERAL)
        legend.set_bbox_to_anchor(spot.corner, spot.transform)

    def _handle(self, color: str) -> Line2D | Patch:
        if self._key.lines:
            return Line2D([], [], color=color, lw=1.6, solid_capstyle="butt")
        return Patch(facecolor=color, edgecolor=MISSING, lw=0.4 * (lightness(rgb(color))[0] > 0.92) * to_rgba(color)[3])


class _ColorBar:
    def __init__(self, key: Scale, fonts: Fonts, longest: float) -> None:
        self._key, self._fonts, em = key, fonts, fonts.legend / 72
        (self._title,) = shortened([key.title], fonts.legend_title, longest, "bold")
        self._title_width = widest([self._title], fonts.legend_title, "bold")
        self._heading = (_LINE * fonts.legend_title / 72 + _ROW_GAP * em) * bool(self._title)
        self._thickness, self._length, self._line = 1.05 * em, 7 * em, line_height(fonts.legend)
        self._tick_room = 0.6 * em
        self._ticks = {lying: key.ticks(4 if lying else 5) for lying in (False, True)}
        self._widths = {lying: text_widths(names, fonts.legend) for lying, (_, names) in self._ticks.items()}
        # A lying bar is as long as its numbers need, and those at its ends may stand out.
        places = np.asarray(key.norm(self._ticks[True][0])) * 0.9
        self._lying_length = max(6 * em, (self._widths[True].max() + em / 2) / np.diff(places).min())
        self._indent = max(self._widths[True][0] / 2 - places[0] * self._lying_length, 0)

    def size(self, rows: int, lying: bool) -> tuple[float, float]:
        if lying:
            width = self._indent + self._lying_length + self._widths[True][-1] / 2
            height = self._thickness + self._tick_room + self._line
        else:
            width, height = self._thickness + self._tick_room + self._widths[False].max(), self._length + self._line
        return max(width, self._title_width), self._heading + height

    def draw(self, spot: _Spot, rows: int, lying: bool) -> None:
        key, ax, size = self._key, spot.ax, self._fonts.legend
        left, top = spot.right + lying * self._indent, spot.up - self._heading - (not lying) * self._line / 2
        width, height = (self._lying_length, self._thickness) if lying else (self._thickness, self._length)
        bar = attach(Attached(ax, (*spot.corner, *spot.corner), (left, top - height, left + width, top)))
        orientation = "horizontal" if lying else "vertical"
        colorbar = ax.figure.colorbar(
            ScalarMappable(key.norm, key.cmap), bar, extend=key.extend, orientation=orientation
        )
        ticks, names = self._ticks[lying]
        colorbar.set_ticks(ticks.tolist(), labels=names, **LITERAL)
        bar.spines["outline"].set_linewidth(0.3)
        bar.minorticks_off()
        bar.tick_params(labelsize=size, length=0.28 * size, width=0.4, pad=0.25 * size, direction="out")
        style: dict[str, Any] = {"va": "top", "size": self._fonts.legend_title, "weight": "bold"}
        ax.text(spot.corner[0], spot.corner[1], self._title, transform=spot.transform, **style, **LITERAL)


class Packing(NamedTuple):
    """Legends of up to `rows` entries a column, each at an offset right and down within a box of this size."""

    lying: bool
    rows: int
    offsets: list[tuple[float, float]]
    width: float
    height: float


class Legends:
    """A legend for each key. They are measured without being drawn, so that a layout can try several places."""

    def __init__(self, keys: Sequence[Key], fonts: Fonts, longest: float = np.inf) -> None:
        self._items = [
            _ColorBar(key, fonts, longest) if isinstance(key, Scale) else _SwatchLegend(key, fonts, longest)
            for key in keys
        ]
        self.gap = 1.3 * fonts.legend / 72 * bool(keys)

    @property
    def tallest(self) -> float:
        return max((item.size(_MOST_ROWS, False)[1] for item in self._items), default=0.0)

    def packed(self, lying: bool, length: float) -> Packing:
        """The thinnest packing in rows of this `length` if the legends are `lying`, and otherwise in columns."""

        def cost(packing: Packing) -> tuple[float, float]:
            along, across = (packing.width, packing.height) if lying else (packing.height, packing.width)
            return round(max(along - length, 0), 6), round(across, 6)

        return min((self._pack(lying, rows, length) for rows in range(_MOST_ROWS, 0, -1)), key=cost)

    def draw(self, packing: Packing, ax: Axes, corner: tuple[int, int], right: float, up: float) -> None:
        """The top left of the legends lies `right` and `up` inches from a corner of the axes."""
        for item, (x, y) in zip(self._items, packing.offsets, strict=True):
            item.draw(_Spot(ax, corner, right + x, up - y), packing.rows, packing.lying)

    def _pack(self, lying: bool, rows: int, length: float) -> Packing:
        offsets, along, across, thickness, longest = [], 0.0, 0.0, 0.0, 0.0
        step = 1 if lying else -1
        gaps = (self.gap, 0.7 * self.gap)[::step]
        for item in self._items:
            extent, depth = item.size(rows, lying)[::step]
            if along > 0 and along + extent > length:
                along, across, thickness = 0.0, across + thickness + gaps[1], 0.0
            offsets.append((along, across) if lying else (across, along))
            longest, thickness = max(longest, along + extent), max(thickness, depth)
            along += extent + gaps[0]
        return Packing(lying, rows, offsets, *(longest, across + thickness)[::step])
