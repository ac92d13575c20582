"""Leaf labels: which are written, how large, and where."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import ScaledTranslation, Transform
from numpy.typing import NDArray

from fasthclust._input import FloatArray
from fasthclust.plot._model.names import Names, one_line
from fasthclust.plot._model.palettes import UNASSIGNED
from fasthclust.plot._print.branches import straight
from fasthclust.plot._print.panel import Margins
from fasthclust.plot._print.placement import OPPOSITE, OUTWARD, Side, is_horizontal
from fasthclust.plot._print.setup import Fonts
from fasthclust.plot._print.text import LITERAL, line_height, shortened, spread, widest

LABEL_GAP = 0.04
MOST_BY_DEFAULT = 250
_LEAST_SIZE = 4.0
_LEAST_ASKED_SIZE = 1.0  # the smallest that matplotlib writes
LEADER = 0.2
_TIGHT = 0.84  # of the usual distance between lines, at which they still do not touch
# Agg draws at most 2^16 pixels a side, and this many labels stay below that at 300 dots per inch.
_MOST_LABELS = 2000


class LeafLabels(NamedTuple):
    """The `texts` of the leaves at the `places` from the left, out of so many `leaves`. They may be `asked` for."""

    texts: list[str]
    places: NDArray[np.intp]
    leaves: int
    fonts: Fonts
    size: float
    asked: bool
    style: str | None
    warning: str = ""

    @property
    def complete(self) -> bool:
        return len(self.texts) == self.leaves

    @property
    def font(self) -> dict[str, Any]:
        return {"size": self.size} | ({"style": self.style} if self.style else {})

    @property
    def width(self) -> float:
        return LABEL_GAP + widest(self.texts, self.size, style=self.style) if self.texts else 0.0

    @property
    def leader(self) -> float:
        """The inches for the lines from chosen labels to their leaves."""
        return LEADER * self.fonts.unit if self.texts and not self.complete else 0.0

    @property
    def least_length(self) -> float:
        """The length, in inches, along which the labels are still easy to read."""
        return len(self.texts) * line_height(self.fonts.small if self.complete else self.size)

    @property
    def tightest_length(self) -> float:
        """The length, in inches, below which the labels shrink or are left out."""
        return len(self.texts) * line_height(self.size) * _TIGHT

    def are_level(self, pitch: float) -> bool:
        """Whether labels under leaves that are `pitch` inches apart need not be turned."""
        return self.complete and self.width < pitch

    def room(self, pitch: float = 0.0) -> float:
        """The inches that `draw_labels` takes. Labels under their leaves depend on the `pitch` of those."""
        return LABEL_GAP + line_height(self.size) if self.are_level(pitch) else self.width + self.leader

    def fitted(self, length: float, room: float = np.inf) -> LeafLabels:
        """The labels in a size that fits `length` inches along the leaves and `room` across, or none if none does."""
        if not self.texts:
            return self
        fitting = length / len(self.texts) / line_height(1) / (_TIGHT if self.fonts.fixed else 1)
        least = self.size if self.fonts.fixed else _LEAST_ASKED_SIZE if self.asked else min(_LEAST_SIZE, self.size)
        if fitting < least and self.asked:
            raise ValueError(
                f"{len(self.texts):,} labels do not fit along {25.4 * length:.0f} mm. At {least:g} points there is "
                f"room for {int(len(self.texts) * fitting / least):,}: choose fewer, more room or a smaller font_size."
            )
        if fitting < least:
            warning = (
                f"{len(self.texts):,} labels are left out, because they do not fit at font_size={least:g}. "
                f"They would at about {np.floor(10 * fitting) / 10:g}, or in a larger figure."
            )
            return self._replace(texts=[], places=self.places[:0], warning=warning * bool(fitting >= _LEAST_SIZE))
        size, room = min(self.size, fitting), room - self.leader - LABEL_GAP
        if room < np.inf and (width := widest(self.texts, size)) > room:
            size = max(size * room / width, min(size, self.fonts.small))
            return self._replace(texts=shortened(self.texts, size, room), size=size)
        return self._replace(size=size)


def leaf_labels(names: Names, most: int, fonts: Fonts) -> LeafLabels:
    """The labels to write, of names in the order of display. By default it is all or, above `most`, none."""
    count = len(names.names)
    places = np.arange(count if count <= most else 0) if names.chosen is None else np.flatnonzero(names.chosen)
    if len(places) > _MOST_LABELS:
        raise ValueError(f"{len(places):,} labels do not fit a figure. Choose a list of at most {_MOST_LABELS:,}.")
    texts = [one_line(names.names[place]) for place in places.tolist()]
    size = fonts.label if len(texts) == count else fonts.note
    return LeafLabels(texts, places, count, fonts, size, names.chosen is not None, "italic" if names.italic else None)


def write_outward(
    ax: Axes, text: str, point: tuple[float, float], side: Side, gap: float, transform: Transform, **style: Any
) -> None:
    """Writes text that starts `gap` inches from a point and runs towards one side."""
    x, y = OUTWARD[side]
    shifted = transform + ScaledTranslation(gap * x, gap * y, ax.figure.dpi_scale_trans)
    ax.text(point[0], point[1], text, transform=shifted, **_outward_style(side), **LITERAL, **style)


def write_labels(ax: Axes, side: Side, labels: LeafLabels, points: FloatArray, colors: FloatArray | None) -> None:
    """Writes each label from its point towards one side. `colors` has a row for every leaf."""
    for text, place, (x, y) in zip(labels.texts, labels.places, points, strict=True):
        style = {} if colors is None else {"color": tuple(colors[place])}
        write_outward(ax, text, (x, y), side, LABEL_GAP, ax.transData, **labels.font, **style)


def _outward_style(side: Side) -> dict[str, Any]:
    ha = "left" if side in ("right", "top") else "right"
    return {"rotation": 90 * is_horizontal(side), "rotation_mode": "anchor", "ha": ha, "va": "center_baseline"}


def draw_labels(
    panel: Margins,
    side: Side,
    labels: LeafLabels,
    positions: FloatArray,
    length: float,
    colors: FloatArray | None = None,
) -> None:
    """Stacks labels on one side of main axes that are `length` inches long: as tick labels if they are complete."""
    if labels.warning:
        warnings.warn(labels.warning, stacklevel=2)
    if not labels.texts:
        return
    if not labels.complete:
        _draw_callouts(panel, side, labels, positions, length, colors)
        return
    axis: Any = panel.ax.xaxis if is_horizontal(side) else panel.ax.yaxis
    axis.set_ticks_position(side)
    pitch = is_horizontal(side) * length / (positions[-1] + 1)
    start = panel.stack(side, labels.room(pitch))
    axis.set_tick_params(length=0, pad=72 * (start + LABEL_GAP), labelsize=labels.size)
    axis.set_ticks(
        positions, labels.texts, **({} if labels.are_level(pitch) else _outward_style(side)), **labels.font, **LITERAL
    )
    if colors is not None:
        for text, color in zip(axis.get_ticklabels(), colors, strict=True):
            text.set_color(tuple(color))


def spread_labels(labels: LeafLabels, positions: FloatArray, length: float) -> FloatArray:
    """The positions of the labels, moved apart where they would overlap along `length` inches."""
    low, high = positions[0] - 0.5, positions[-1] + 0.5
    gap = min(line_height(labels.size) / length, 1 / len(labels.texts)) * (high - low)
    return spread(positions[labels.places], gap, low, high)


def _draw_callouts(
    panel: Margins, side: Side, labels: LeafLabels, positions: FloatArray, length: float, colors: FloatArray | None
) -> None:
    """Chosen labels, each with a line to its leaf."""
    band = panel.band(side, labels.leader - 0.01, 0.01)
    panel.stack(side, labels.width)
    true, moved = positions[labels.places], spread_labels(labels, positions, length)
    steps = np.array([0, 0.25, 0.8, 1]) if side in ("right", "top") else np.array([1, 0.75, 0.2, 0])
    leaders = straight(OPPOSITE[side])(np.c_[true, true, moved, moved], np.tile(steps, (len(true), 1)))
    band.add_collection(LineCollection(list(leaders), colors=UNASSIGNED, linewidths=0.5), autolim=False)
    write_labels(band, side, labels, leaders[:, -1], colors)
