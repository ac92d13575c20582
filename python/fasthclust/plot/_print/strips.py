"""Annotation strips along the leaves."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from fasthclust.plot._model.colors import Coloring
from fasthclust.plot._model.geometry import Spans
from fasthclust.plot._print.cells import Cells
from fasthclust.plot._print.labels import LABEL_GAP, write_outward
from fasthclust.plot._print.panel import Margins
from fasthclust.plot._print.placement import OUTWARD, Side, is_horizontal
from fasthclust.plot._print.setup import Fonts
from fasthclust.plot._print.text import shortened, widest

THICKNESS, GAP = 0.108, 0.018  # in inches, at the usual font size


def strip_pitch(fonts: Fonts) -> float:
    return fonts.unit * (THICKNESS + GAP)


def name_room(names: Sequence[str], fonts: Fonts, most: float = np.inf) -> float:
    """The inches that `name_band` takes for the widest of some names."""
    return min(LABEL_GAP + widest(names, fonts.note), most) if any(names) else 0.0


def name_band(margins: Margins, band: Axes, name: str, end: Side, most: float = np.inf, start: float = 0) -> None:
    """Writes a name from `start` inches beyond one end of a band, in at `most` so many inches."""
    margins.reserve(end, start + name_room([name], margins.fonts, most))
    (name,) = shortened([name], margins.fonts.note, most - LABEL_GAP)
    x, y = (np.array(OUTWARD[end]) + 1) / 2
    write_outward(band, name, (x, y), end, start + LABEL_GAP, band.transAxes, size=margins.fonts.note)


def draw_strips(
    margins: Margins, side: Side, strips: Sequence[Coloring], spans: Spans, end: Side, most: float = np.inf
) -> list[Axes]:
    """Stacks the strips on one side, and writes their names at one `end`."""
    across, unit = Spans(np.zeros(1), np.ones(1)), margins.fonts.unit
    bands = []
    for strip in strips:
        band = margins.band(side, THICKNESS * unit, GAP * unit)
        if is_horizontal(side):
            band.add_image(Cells(band, strip.colors[None], across, spans))
        else:
            band.add_image(Cells(band, strip.colors[:, None], spans, across))
        name_band(margins, band, strip.key.title, end, most)
        bands.append(band)
    return bands
