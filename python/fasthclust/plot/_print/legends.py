"""Legends and colour bars, packed in columns to the right of some axes."""

from __future__ import annotations

from collections.abc import Iterable
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.dates import num2date
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation

from fasthclust.plot._model.colors import Key, Scale, Swatches
from fasthclust.plot._model.names import one_line
from fasthclust.plot._print.placement import Attached, attach
from fasthclust.plot._print.text import LITERAL, NOTE_SIZE, TEXT_SIZE, line_height, round_ticks, widest

_GAP = 0.16
_MOST_ENTRIES = 40
_ENTRIES_PER_COLUMN = 20
_BAR_WIDTH, _BAR_HEIGHT, _BAR_TITLE = 0.13, 0.95, 0.21


class _SwatchLegend:
    def __init__(self, ax: Axes, key: Swatches) -> None:
        names, colors = [one_line(name) for name in key.names], list(key.colors)
        if len(names) > _MOST_ENTRIES:
            kept = _ENTRIES_PER_COLUMN - 1
            names, colors = [*names[:kept], f"and {len(names) - kept:,} more"], [*colors[:kept], "none"]
        handles = [Line2D([], [], color=c, lw=2) if key.lines else Patch(facecolor=c, lw=0) for c in colors]
        style: dict[str, Any] = {
            "loc": "upper left",
            "ncols": ceil(len(names) / _ENTRIES_PER_COLUMN),
            "frameon": False,
            "alignment": "left",
            "fontsize": NOTE_SIZE,
            "title_fontproperties": {"size": TEXT_SIZE, "weight": "bold"},
            "borderpad": 0,
            "borderaxespad": 0,
            "labelspacing": 0.35,
            "columnspacing": 1,
            "handlelength": 1.1,
            "handleheight": 1.1,
            "handletextpad": 0.5,
        }
        # The names are set afterwards, because some versions of matplotlib drop those that start with "_".
        blanks = [" "] * len(names)
        if ax.get_legend() is None:
            self._legend = ax.legend(handles, blanks, **style)
        else:
            self._legend = Legend(ax, handles, blanks, **style)
            ax.add_artist(self._legend).set_clip_on(False)
        self._legend.set_title(one_line(key.title))
        self._legend.get_title().set(**LITERAL)
        for text, name in zip(self._legend.get_texts(), names, strict=True):
            text.set(text=name, **LITERAL)
        self._ax = ax
        width, height = np.divide(self._legend.get_window_extent().size, ax.figure.dpi)
        self.width, self.height = 1.06 * width, 1.03 * height

    def place(self, right: float, up: float) -> None:
        shift = ScaledTranslation(right, up, self._ax.figure.dpi_scale_trans)
        self._legend.set_bbox_to_anchor((1, 1), self._ax.transAxes + shift)


class _ColorBar:
    def __init__(self, ax: Axes, key: Scale) -> None:
        self._ax, self._key = ax, key
        low, high = np.array([key.norm.vmin, key.norm.vmax])
        if key.dates:
            self._ticks = np.linspace(low, high, 3)
            pattern = "%Y-%m-%d" if high - low > 2 else "%Y-%m-%d %H:%M"
            self._names = [num2date(tick).strftime(pattern) for tick in self._ticks]  # type: ignore[no-untyped-call]
        else:
            self._ticks, self._names = round_ticks(low, high, 6)
        self._heading = _BAR_TITLE if key.title else line_height(NOTE_SIZE) / 2
        title_width = widest([one_line(key.title)], TEXT_SIZE, "bold")
        self.width = max(title_width, _BAR_WIDTH + 0.06 + widest(self._names, NOTE_SIZE))
        self.height = self._heading + _BAR_HEIGHT + line_height(NOTE_SIZE) / 2

    def place(self, right: float, up: float) -> None:
        key, top = self._key, up - self._heading
        bar = attach(Attached(self._ax, (1, 1, 1, 1), (right, top - _BAR_HEIGHT, right + _BAR_WIDTH, top)))
        colorbar = self._ax.figure.colorbar(ScalarMappable(key.norm, key.cmap), cax=bar, extend=key.extend)
        colorbar.set_ticks(self._ticks.tolist(), labels=self._names, **LITERAL)
        bar.spines["outline"].set_linewidth(0.4)
        bar.minorticks_off()
        bar.tick_params(labelsize=NOTE_SIZE, length=2, width=0.4, pad=2, direction="out")
        shift = self._ax.transAxes + ScaledTranslation(right, up, self._ax.figure.dpi_scale_trans)
        self._ax.text(1, 1, one_line(key.title), transform=shift, va="top", size=TEXT_SIZE, weight="bold", **LITERAL)


class Legends:
    """One legend for each distinct key. They are made first, so that the figure can be sized around them."""

    def __init__(self, ax: Axes, keys: Iterable[Key]) -> None:
        distinct: list[Key] = []
        for key in keys:
            if not any(_say_the_same(key, other) for other in distinct):
                distinct.append(key)
        self._items = [_ColorBar(ax, key) if isinstance(key, Scale) else _SwatchLegend(ax, key) for key in distinct]

    @property
    def tallest(self) -> float:
        return max((item.height for item in self._items), default=0.0)

    def width(self, height: float) -> float:
        """The width that the legends need in columns of this height."""
        return max((x + item.width for item, (x, _) in zip(self._items, self._pack(height), strict=True)), default=0.0)

    def place(self, right: float, up: float, height: float) -> None:
        """Starts the columns at this offset from the top right corner of the axes."""
        for item, (x, y) in zip(self._items, self._pack(height), strict=True):
            item.place(right + x, up - y)

    def _pack(self, height: float) -> list[tuple[float, float]]:
        corners = []
        x, y, column_width = _GAP, 0.0, 0.0
        for item in self._items:
            if y > 0 and y + item.height > height:
                x, y, column_width = x + column_width + _GAP, 0.0, 0.0
            corners.append((x, y))
            y, column_width = y + item.height + _GAP, max(column_width, item.width)
        return corners


def _say_the_same(key: Key, other: Key) -> bool:
    if isinstance(key, Swatches) and isinstance(other, Swatches):
        return key._replace(lines=False) == other._replace(lines=False)
    if isinstance(key, Scale) and isinstance(other, Scale):
        same_range = (key.norm.vmin, key.norm.vmax) == (other.norm.vmin, other.norm.vmax)
        return same_range and key.title == other.title and key.cmap == other.cmap
    return False
