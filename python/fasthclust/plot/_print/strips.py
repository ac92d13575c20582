"""Annotation strips along the leaves."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from fasthclust._input import FloatArray
from fasthclust.plot._model.colors import Coloring
from fasthclust.plot._model.names import one_line
from fasthclust.plot._print.cells import Cells, Spans
from fasthclust.plot._print.labels import write_outward
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.placement import OUTWARD, Side, is_horizontal
from fasthclust.plot._print.text import NOTE_SIZE, widest

THICKNESS, GAP = 0.12, 0.025
_NAME_GAP = 0.05


class Strip(NamedTuple):
    """The name of a variable, and its colours from left to right."""

    name: str
    colors: FloatArray


def distinct_strips(colorings: Iterable[Coloring]) -> list[Strip]:
    strips: list[Strip] = []
    for coloring in colorings:
        strip = Strip(one_line(coloring.key.title), coloring.colors)
        if not any(strip.name == other.name and np.array_equal(strip.colors, other.colors) for other in strips):
            strips.append(strip)
    return strips


def reserve_names(panel: Panel, strips: list[Strip], end: Side) -> None:
    panel.reserve(end, _NAME_GAP + widest([strip.name for strip in strips], NOTE_SIZE) if strips else 0)


def draw_strips(panel: Panel, side: Side, strips: list[Strip], spans: Spans, end: Side) -> list[Axes]:
    """Stacks the strips on one side, and writes their names at one `end`."""
    reserve_names(panel, strips, end)
    across = Spans(np.zeros(1), np.ones(1))
    bands = []
    for strip in strips:
        band = panel.band(side, THICKNESS, GAP)
        if is_horizontal(side):
            band.add_image(Cells(band, strip.colors[None], across, spans))
        else:
            band.add_image(Cells(band, strip.colors[:, None], spans, across))
        x, y = (np.array(OUTWARD[end]) + 1) / 2
        write_outward(band, strip.name, (x, y), end, _NAME_GAP, band.transAxes, size=NOTE_SIZE)
        bands.append(band)
    return bands
