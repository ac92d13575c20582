"""The layout that every figure shares: main axes, with bands, a title and legends around them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fasthclust.plot._model.colors import Key
from fasthclust.plot._print.legends import Legends
from fasthclust.plot._print.placement import (
    SIDES,
    Inset,
    Side,
    attach,
    beside,
    cell_size,
    free_to_the_left,
    is_horizontal,
    strip_bare,
)
from fasthclust.plot._print.text import LITERAL, TITLE_SIZE, line_height, widest

_DPI = 150
_LEAST_SHARE = 0.1
_BORDER = 0.1
_TITLE_GAP = 0.1


def main_size(size: Any) -> tuple[float | None, float | None]:
    """The `size=` argument, checked."""
    lengths = (None, None) if size is None else size
    if not hasattr(lengths, "__len__") or len(lengths) != 2 or not all(x is None or 0 < x <= 400 for x in lengths):
        raise ValueError(f"size must be a width and a height in inches, each up to 400 or None, not {size!r}.")
    return lengths[0], lengths[1]


class Panel:
    """Main axes and what surrounds them. All lengths are inches.

    Without `ax`, a new figure grows around main axes of the size given to `finish`. With it, everything but the
    title is fitted into the space of those axes and what is free to their left, so that neighbouring panels stay clear.
    """

    def __init__(self, ax: Axes | None, keys: Iterable[Key] = (), title: str | None = None) -> None:
        self.grows = ax is None
        if ax is None:
            import matplotlib.pyplot as plt

            figure = plt.figure(figsize=(1, 1), dpi=_DPI, layout="none")
            figure.subplots_adjust(0, 0, 1, 1)
            ax = figure.add_subplot()
        elif not isinstance(ax, Axes) or ax.name != "rectilinear":
            raise TypeError(f"ax must be one ordinary matplotlib Axes, not {type(ax).__name__}.")
        self.ax = ax
        self._borrowed = 0.0
        if (engine := self.figure.get_layout_engine()) is not None and not self.grows:
            engine.execute(self.figure)  # until it has run, the size of the axes is only a first guess
        elif not self.grows:
            self._borrowed = 0.8 * free_to_the_left(ax)
        self._title = None if title is None else str(title)
        self._legends = Legends(ax, keys)
        self._stacked = dict.fromkeys(SIDES, 0.0)
        self._reserved = dict.fromkeys(SIDES, 0.0)
        self._bands: list[Axes] = []

    @property
    def figure(self) -> Figure:
        return self.ax.figure.figure

    def stack(self, side: Side, thickness: float) -> float:
        """Takes the next `thickness` beyond one side, and returns the distance at which it starts."""
        self._stacked[side] += thickness
        return self._stacked[side] - thickness

    def reserve(self, side: Side, distance: float) -> None:
        """Keeps the margin at least this wide, for text in a corner or beside something stacked."""
        self._reserved[side] = max(self._reserved[side], distance)

    def band(self, side: Side, thickness: float, gap: float) -> Axes:
        """Stacks bare axes on one side. Along that side they share the limits of the main axes, also on zooming."""
        near = self.stack(side, gap + thickness) + gap
        band = attach(beside(self.ax, side, near, near + thickness))
        strip_bare(band)
        along = "xlim" if is_horizontal(side) else "ylim"

        def follow(ax: Axes) -> None:
            band.set(**{along: getattr(ax, f"get_{along}")()})

        follow(self.ax)
        self.ax.callbacks.connect(f"{along}_changed", follow)
        self._bands.append(band)
        return band

    def room(self, horizontal: bool) -> float:
        """The width or the height that given axes have left for the main part."""
        width, height = cell_size(self.ax)
        if horizontal:
            left = width - self._margin("left") - self._margin("right") - self._legends.width(height)
            return max(left, _LEAST_SHARE * width)
        return max(height - self._margin("bottom") - self._margin("top"), _LEAST_SHARE * height)

    def finish(self, width: float, height: float) -> None:
        """Places everything. A figure of our own gets main axes of this size."""
        left, bottom, right, top = (self._margin(side) for side in SIDES)
        if self._title is not None:
            self.ax.set_title(self._title, y=1, pad=72 * (top + _TITLE_GAP), size=TITLE_SIZE, **LITERAL)
        column = max(top + height + bottom, self._legends.tallest) if self.grows else cell_size(self.ax)[1]
        self._legends.place(right, top, column)
        right += self._legends.width(column)
        if self.grows:
            lines = [] if self._title is None else self._title.split("\n")
            overhang = (widest(lines, TITLE_SIZE) - width) / 2
            left, right = max(left, overhang) + _BORDER, max(right, overhang) + _BORDER
            bottom = column - top - height + _BORDER
            # Room for one line is kept in any case, for a title that the caller sets afterwards.
            top += _TITLE_GAP + max(len(lines), 1) * 1.1 * line_height(TITLE_SIZE)
            self.figure.set_size_inches(left + width + right, bottom + height + top)
        self.ax.set_axes_locator(Inset(self.ax, (left, bottom, right, top), 1e-3 if self.grows else _LEAST_SHARE))
        for ax in (self.ax, *self._bands):
            ax.apply_aspect(ax.get_axes_locator()(ax, None))  # type: ignore[arg-type]

    def _margin(self, side: Side) -> float:
        margin = max(self._stacked[side], self._reserved[side])
        return max(margin - self._borrowed, 0) if side == "left" else margin
