"""The layout that every figure shares: main axes, with bands, a title and legends around them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fasthclust.plot._model.colors import Key
from fasthclust.plot._print.legends import Legends, Packing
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
from fasthclust.plot._print.setup import Fonts, Setup, read_setup
from fasthclust.plot._print.text import LITERAL, line_height, widest, wrapped

_DPI = 150
_LEAST_SHARE = 0.1
_BORDER, _TIGHT_BORDER = 0.1, 0.03
# Legends stay on the right while the main part keeps this share of the width.
_AMPLE_SHARE = 0.58


class Margins:
    """The room that is taken beyond each side of some axes. All lengths are inches."""

    def __init__(self, ax: Axes, fonts: Fonts) -> None:
        self.ax, self.fonts = ax, fonts
        self._stacked = dict.fromkeys(SIDES, 0.0)
        self._reserved = dict.fromkeys(SIDES, 0.0)

    def stack(self, side: Side, thickness: float) -> float:
        """Takes the next `thickness` beyond one side, and returns the distance at which it starts."""
        self._stacked[side] += thickness
        return self._stacked[side] - thickness

    def reserve(self, side: Side, distance: float) -> None:
        """Keeps the margin at least this wide, for text in a corner or beside something stacked."""
        self._reserved[side] = max(self._reserved[side], distance)

    def margin(self, side: Side) -> float:
        return max(self._stacked[side], self._reserved[side])

    def band(self, side: Side, thickness: float, gap: float) -> Axes:
        """Stacks bare axes on one side. Along that side they share the limits of the main axes, also on zooming."""
        near = self.stack(side, gap + thickness) + gap
        band = attach(beside(self.ax, side, near, near + thickness))
        strip_bare(band)
        follow(self.ax, band, "xlim" if is_horizontal(side) else "ylim")
        return band


def follow(leader: Axes, follower: Axes, limits: str) -> None:
    def copy(ax: Axes) -> None:
        follower.set(**{limits: getattr(ax, f"get_{limits}")()})

    copy(leader)
    leader.callbacks.connect(f"{limits}_changed", copy)


class Panel(Margins):
    """Main axes and what surrounds them, in one of three kinds of place.

    A figure of our own `grows` around main axes of the size given to `finish`. A figure of a given size, or a
    subfigure, is filled to its edges. With given axes, everything but the title is fitted into their space and what
    is free to their left, so that neighbouring panels stay clear.

    `needed` gives the width that the margins will want in a place of some size, which decides whether legends fit on
    the right. As a context manager, a panel leaves no figure of its own open after an error.
    """

    def __init__(
        self,
        setup: Setup | Axes | None = None,
        keys: Sequence[Key] = (),
        title: str | None = None,
        needed: Callable[[float, float], float] = lambda width, height: 0.0,
        axes_class: type[Axes] = Axes,
    ) -> None:
        setup = setup if isinstance(setup, Setup) else read_setup(ax=setup)
        self._is_own = setup.ax is None and setup.figure is None
        self.grows = self._is_own and setup.figure_size is None
        self._fills = setup.ax is None and not self.grows
        super().__init__(setup.ax or _new_axes(setup, axes_class), setup.fonts)
        self._borrowed = 0.0
        if (engine := self.figure.get_layout_engine()) is not None and not self._is_own and _is_laid_out(self.ax):
            engine.execute(self.figure)  # until it has run, the size of the axes is only a first guess
        elif setup.ax is not None:
            self._borrowed = 0.8 * free_to_the_left(self.ax)
        self.space = cell_size(self.ax)
        self._border = _BORDER if self.grows else _TIGHT_BORDER * self._fills
        self._title = [] if title is None else str(title).split("\n")
        if self._fills:
            self._title = wrapped(self._title, self.fonts.title, self.space[0] - 2 * self._border)
        longest = np.inf if self.grows else 0.45 * self.space[0]
        self._legends = Legends([] if setup.legend is False else keys, self.fonts, longest)
        self._legend_side: Side = setup.legend or ("right" if self.grows else self._best_side(needed(*self.space)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is not None and self._is_own:
            import matplotlib.pyplot as plt

            plt.close(self.figure)

    @property
    def figure(self) -> Figure:
        return self.ax.figure.figure

    def margin(self, side: Side) -> float:
        return max(super().margin(side) - self._borrowed * (side == "left"), 0)

    def room(self, horizontal: bool) -> float:
        """The width or the height that a place of a given size has left for the main part."""
        sides: tuple[Side, Side] = ("left", "right") if horizontal else ("bottom", "top")
        whole = self.space[not horizontal]
        left = whole - sum(map(self.margin, sides)) - 2 * self._border - (not horizontal) * self._title_room
        if self._legend_side in sides:
            left -= self._thickness(self._fitted_legends(self._legend_side))
        return max(left, _LEAST_SHARE * whole)

    def finish(self, width: float, height: float) -> None:
        """Places everything. A figure that grows gets main axes of this size."""
        margins = {side: self.margin(side) for side in SIDES}
        side, lying = self._legend_side, is_horizontal(self._legend_side)
        ends: tuple[Side, Side] = ("left", "right") if lying else ("top", "bottom")
        if self.grows:
            length = margins[ends[0]] + (width if lying else height) + margins[ends[1]]
            packing = self._legends.packed(lying, length if lying else max(length, self._legends.tallest))
            margins[ends[1]] += max((packing.width if lying else packing.height) - length, 0)
        else:
            packing = self._fitted_legends(side)
            width, height = self.room(True), self.room(False)
        self._draw_legends(packing, margins, width, height)
        margins[side] += self._thickness(packing)

        left, bottom, right, top = (margins[side] + self._border for side in SIDES)
        overhang = (widest(self._title, self.fonts.title) - width) / 2 + self._border
        if self._title:
            shift = max(overhang - left, 0) - max(overhang - right, 0) if self._fills else 0
            pad = 72 * (margins["top"] + self._title_gap)
            place: dict[str, Any] = {"x": 0.5 + shift / width, "y": 1, "pad": pad}
            self.ax.set_title("\n".join(self._title), size=self.fonts.title, **place, **LITERAL)
        top += self._title_room
        if self.grows:
            left, right = max(left, overhang), max(right, overhang)
            self.figure.set_size_inches(left + width + right, bottom + height + top)
        elif self._fills:
            self._refuse_crowding(left + right, bottom + top, packing)
        self.ax.set_axes_locator(Inset(self.ax, (left, bottom, right, top), 1e-3 if self.grows else _LEAST_SHARE))
        _settle(self.ax)

    @property
    def _title_gap(self) -> float:
        return (0.05 if self._fills else 0.1) * self.fonts.unit

    @property
    def _title_room(self) -> float:
        """A figure that grows keeps room for one line in any case, for a title that the caller sets afterwards."""
        lines = max(len(self._title), 1) if self.grows else len(self._title) * self._fills
        return lines and self._title_gap + lines * line_height(self.fonts.title)

    def _fitted_legends(self, side: Side) -> Packing:
        lying = is_horizontal(side)
        return self._legends.packed(lying, self.space[not lying] - 2 * self._border - (not lying) * self._title_room)

    def _thickness(self, packing: Packing) -> float:
        return packing.height + 0.7 * self._legends.gap if packing.lying else packing.width + self._legends.gap

    def _best_side(self, needed: float) -> Side:
        width, height = self.space
        beside, below = (self._thickness(self._fitted_legends(side)) for side in ("right", "bottom"))
        is_ample = width - needed - beside - 2 * self._border >= _AMPLE_SHARE * width
        return "right" if is_ample or below > 0.45 * height else "bottom"

    def _draw_legends(self, packing: Packing, margins: dict[Side, float], width: float, height: float) -> None:
        """They start in line with the main axes, or as little before that as they need to fit."""
        side = self._legend_side
        near = margins[side] + self._thickness(packing) - (packing.height if packing.lying else packing.width)
        if packing.lying:
            x = min(width + margins["right"] - packing.width, 0)
            y = near + packing.height if side == "top" else -near
        else:
            x = near if side == "right" else -near - packing.width
            y = max(packing.height - height - margins["bottom"], 0)
        self._legends.draw(packing, self.ax, (int(side == "right"), int(side != "bottom")), x, y)

    def _refuse_crowding(self, across: float, down: float, legends: Packing) -> None:
        width, height = self.space
        if max(across / width, down / height) > 1 - _LEAST_SHARE or legends.width > width or legends.height > height:
            raise ValueError(
                f"A figure of {25.4 * width:.0f} by {25.4 * height:.0f} mm is too small: what surrounds the main part "
                f"takes {25.4 * max(across, legends.width):.0f} by {25.4 * max(down, legends.height):.0f} mm. "
                "Enlarge it, or use a smaller font_size, fewer annotations or legend=False."
            )


def _new_axes(setup: Setup, axes_class: type[Axes]) -> Axes:
    if setup.figure is not None:
        ax: Axes = setup.figure.add_axes((0, 0, 1, 1), axes_class=axes_class)
        return ax
    import matplotlib.pyplot as plt

    figure = plt.figure(figsize=setup.figure_size or (1, 1), dpi=_DPI, layout="none")
    figure.subplots_adjust(0, 0, 1, 1)
    return figure.add_subplot(axes_class=axes_class)


def _is_laid_out(ax: Axes) -> bool:
    """Whether a layout engine decides the size: it moves subplots and subfigures."""
    return ax.get_subplotspec() is not None or not isinstance(ax.figure, Figure)


def _settle(ax: Any) -> None:
    """Moves axes, and those attached to them, to their places now rather than at the first drawing."""
    if (locator := ax.get_axes_locator()) is not None:
        ax.apply_aspect(locator(ax, None))
    for child in ax.child_axes:
        _settle(child)
