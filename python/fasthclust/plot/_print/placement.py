"""Locators that keep axes a fixed number of inches from an edge, whatever size the figure takes later."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

Side: TypeAlias = Literal["left", "bottom", "right", "top"]
Box: TypeAlias = tuple[float, float, float, float]

SIDES: tuple[Side, ...] = ("left", "bottom", "right", "top")
OPPOSITE: dict[Side, Side] = {"left": "right", "right": "left", "bottom": "top", "top": "bottom"}
# The unit vector that points out of the axes through each side.
OUTWARD: dict[Side, tuple[int, int]] = {"left": (-1, 0), "right": (1, 0), "bottom": (0, -1), "top": (0, 1)}


def is_horizontal(side: Side) -> bool:
    """Whether this edge runs from left to right."""
    return side in ("bottom", "top")


def cell_size(ax: Axes) -> tuple[float, float]:
    """The width and height, in inches, that the figure's own layout gives to `ax`."""
    width, height = np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size) / ax.figure.dpi
    return float(width), float(height)


def free_to_the_left(ax: Axes) -> float:
    """The inches from the cell of `ax` to the nearest other axes on its left, or to the edge of the figure."""
    cell = ax.get_position(original=True)
    others = (other.get_position(original=True) for other in ax.figure.axes)
    edge = max((box.x1 for box in others if box.x0 < cell.x0 and box.y0 < cell.y1 and box.y1 > cell.y0), default=0.0)
    return float(max(cell.x0 - edge, 0) * ax.figure.bbox.width / ax.figure.dpi)


@dataclass(frozen=True)
class Inset:
    """Places axes inside their cell of the figure, leaving `margins` in the order of `SIDES`.

    In a cell that is too small, the margins give way so that the axes keep a `least_share` of it.
    """

    owner: Axes
    margins: Box
    least_share: float

    def __call__(self, ax: Any, renderer: object) -> Bbox:
        cell = ax.get_position(original=True)
        shares = np.reshape(self.margins, (2, 2)) / cell_size(ax)
        shares /= np.maximum(shares.sum(axis=0) / (1 - self.least_share), 1)
        return Bbox(cell.get_points() + shares * cell.size * [[1], [-1]])

    def get_subplotspec(self) -> Any:
        """`tight_layout` asks a locator for this."""
        return self.owner.get_subplotspec()


@dataclass(frozen=True)
class Attached:
    """Places each edge of some axes at a share of the `parent` axes, plus some inches."""

    parent: Axes
    shares: Box
    inches: Box

    def __call__(self, ax: Any, renderer: object) -> Bbox:
        figure = self.parent.figure
        corners = self.parent.transAxes.transform(np.reshape(self.shares, (2, 2)))
        return Bbox(figure.transSubfigure.inverted().transform(corners + np.reshape(self.inches, (2, 2)) * figure.dpi))


def beside(parent: Axes, side: Side, near: float, far: float) -> Attached:
    """The band from `near` to `far` inches beyond one side of `parent`."""
    bands: dict[Side, tuple[Box, Box]] = {
        "left": ((0, 0, 0, 1), (-far, 0, -near, 0)),
        "right": ((1, 0, 1, 1), (near, 0, far, 0)),
        "bottom": ((0, 0, 1, 0), (0, -far, 0, -near)),
        "top": ((0, 1, 1, 1), (0, near, 0, far)),
    }
    return Attached(parent, *bands[side])


def attach(locator: Attached) -> Axes:
    """New axes that follow `locator`."""
    ax = locator.parent.inset_axes((0, 0, 1, 1))
    ax.set_axes_locator(locator)
    return ax


def strip_bare(ax: Axes) -> None:
    """Removes the frame, the ticks and whatever grid or background the user's style adds."""
    ax.set(xticks=[], yticks=[], facecolor="none")
    ax.minorticks_off()
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0, gridOn=False)
