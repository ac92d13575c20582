"""Leaf labels: which are written, how large, and where."""

from __future__ import annotations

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
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.placement import OPPOSITE, OUTWARD, Side, is_horizontal
from fasthclust.plot._print.text import LITERAL, NOTE_SIZE, TEXT_SIZE, line_height, shortened, spread, widest

LABEL_GAP = 0.04
MOST_BY_DEFAULT = 250
_SMALL_SIZE = 6.0
_LEAST_SIZE = 4.0
_LEAST_ASKED_SIZE = 1.0  # the smallest that matplotlib writes
LEADER = 0.22
# Agg draws at most 2^16 pixels a side, and this many labels stay below that at 300 dots per inch.
_MOST_LABELS = 2000


class LeafLabels(NamedTuple):
    """The `texts` of the leaves at the `places` from the left, out of so many `leaves`."""

    texts: list[str]
    places: NDArray[np.intp]
    leaves: int
    size: float = TEXT_SIZE
    least_size: float = _LEAST_SIZE

    @property
    def complete(self) -> bool:
        return len(self.texts) == self.leaves

    @property
    def width(self) -> float:
        return LABEL_GAP + widest(self.texts, self.size) if self.texts else 0.0

    @property
    def least_length(self) -> float:
        """The length, in inches, along which the labels are still easy to read."""
        return len(self.texts) * line_height(_SMALL_SIZE if self.complete else NOTE_SIZE)

    def fitted(self, length: float, room: float = np.inf) -> LeafLabels:
        """The labels in a size that fits `length` inches along the leaves and `room` across, or none if none does."""
        size = min(TEXT_SIZE if self.complete else NOTE_SIZE, length / max(len(self.texts), 1) / line_height(1))
        if size < self.least_size:
            return LeafLabels([], self.places[:0], self.leaves)
        if room < np.inf and (width := widest(self.texts, size)) > room:
            size = max(size * room / width, min(size, _SMALL_SIZE))
            return self._replace(texts=shortened(self.texts, size, room), size=size)
        return self._replace(size=size)


def leaf_labels(names: Names, most: int) -> LeafLabels:
    """The labels to write, of names in the order of display. By default it is all or, above `most`, none."""
    count = len(names.names)
    places = np.arange(count if count <= most else 0) if names.chosen is None else np.flatnonzero(names.chosen)
    if len(places) > _MOST_LABELS:
        raise ValueError(f"{len(places):,} labels do not fit a figure. Choose a list of at most {_MOST_LABELS:,}.")
    texts = [one_line(names.names[place]) for place in places.tolist()]
    return LeafLabels(texts, places, count, least_size=_LEAST_SIZE if names.chosen is None else _LEAST_ASKED_SIZE)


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
        write_outward(ax, text, (x, y), side, LABEL_GAP, ax.transData, size=labels.size, **style)


def _outward_style(side: Side) -> dict[str, Any]:
    ha = "left" if side in ("right", "top") else "right"
    return {"rotation": 90 * is_horizontal(side), "rotation_mode": "anchor", "ha": ha, "va": "center_baseline"}


def label_room(labels: LeafLabels) -> float:
    """The inches that `draw_labels` takes."""
    return labels.width + (LEADER if labels.texts and not labels.complete else 0)


def draw_labels(
    panel: Panel, side: Side, labels: LeafLabels, positions: FloatArray, length: float, colors: FloatArray | None = None
) -> None:
    """Stacks labels on one side of main axes that are `length` inches long: as tick labels if they are complete."""
    if not labels.texts:
        return
    if not labels.complete:
        _draw_callouts(panel, side, labels, positions, length, colors)
        return
    axis: Any = panel.ax.xaxis if is_horizontal(side) else panel.ax.yaxis
    axis.set_ticks_position(side)
    width = labels.width
    is_level = is_horizontal(side) and width < 0.9 * length / (positions[-1] + 1)
    start = panel.stack(side, LABEL_GAP + line_height(labels.size) if is_level else width)
    axis.set_tick_params(length=0, pad=72 * (start + LABEL_GAP), labelsize=labels.size)
    axis.set_ticks(positions, labels.texts, **({} if is_level else _outward_style(side)), **LITERAL)
    if colors is not None:
        for text, color in zip(axis.get_ticklabels(), colors, strict=True):
            text.set_color(tuple(color))


def spread_labels(labels: LeafLabels, positions: FloatArray, length: float) -> FloatArray:
    """The positions of the labels, moved apart where they would overlap along `length` inches."""
    low, high = positions[0] - 0.5, positions[-1] + 0.5
    gap = line_height(labels.size) * (high - low) / length
    return spread(positions[labels.places], gap, low + gap / 2, high - gap / 2)


def _draw_callouts(
    panel: Panel, side: Side, labels: LeafLabels, positions: FloatArray, length: float, colors: FloatArray | None
) -> None:
    """Chosen labels, each with a line to its leaf."""
    band = panel.band(side, LEADER, 0.01)
    panel.stack(side, labels.width)
    true, moved = positions[labels.places], spread_labels(labels, positions, length)
    steps = np.array([0, 0.25, 0.8, 1]) if side in ("right", "top") else np.array([1, 0.75, 0.2, 0])
    leaders = straight(OPPOSITE[side])(np.c_[true, true, moved, moved], np.tile(steps, (len(true), 1)))
    band.add_collection(LineCollection(list(leaders), colors=UNASSIGNED, linewidths=0.5), autolim=False)
    write_labels(band, side, labels, leaders[:, -1], colors)
