"""Bars and boxes in a band beside a heatmap."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from fasthclust._input import FloatArray
from fasthclust.plot._model.charts import Chart
from fasthclust.plot._model.palettes import CHART, INK
from fasthclust.plot._model.ticks import round_ticks
from fasthclust.plot._print.branches import straight
from fasthclust.plot._print.chart import TicksInView
from fasthclust.plot._print.height_axis import draw_height_axis, readable_ticks, tick_room
from fasthclust.plot._print.placement import Side, is_horizontal
from fasthclust.plot._print.setup import Fonts
from fasthclust.plot._print.text import line_height, widest

_MOST_VECTORS = 3000
_BOX_FILL = "#c9d1da"


def axis_numbers(chart: Chart | None) -> list[str]:
    """The numbers that a value axis may have. Without a chart, it is the caller's axis, and they are a guess."""
    return ["0.000"] if chart is None else round_ticks(*chart.limits, 3)[1]


def axis_room(chart: Chart | None, side: Side, fonts: Fonts) -> float:
    """The inches that the value axis of a chart on this side takes."""
    names = axis_numbers(chart)
    return tick_room(fonts) + 0.02 + (widest(names, fonts.note) if is_horizontal(side) else line_height(fonts.note))


def draw_chart(
    band: Axes, side: Side, chart: Chart, positions: FloatArray, length: float, thickness: float, fonts: Fonts
) -> None:
    project, pitch = straight(side), 72 * length / len(positions)
    shown = ~np.isnan(chart.values[:, 0])
    values, at = chart.values[shown], positions[shown, None]
    half = 0.4 if pitch > 1.5 else 0.5
    low, high = (values[:, 1], values[:, 3]) if chart.has_boxes else (np.zeros(len(values)), values[:, 0])
    corners = project(at + half * np.array([-1, -1, 1, 1]), np.c_[low, high, high, low])
    color = _BOX_FILL if chart.has_boxes else CHART
    width = min(pitch / 6, 0.5)
    is_crowded = len(values) > _MOST_VECTORS
    boxes = PolyCollection(corners, facecolors=color, edgecolors=CHART, linewidths=width * chart.has_boxes, snap=False)  # type: ignore[arg-type]
    collections = [boxes]
    if chart.has_boxes:
        whiskers = project(np.c_[at, at], values[:, [0, 4]])
        medians = project(at + half * np.array([-1, 1]), values[:, [2, 2]])
        collections += [
            LineCollection(list(whiskers), colors=CHART, linewidths=width, zorder=0.5, snap=False),  # type: ignore[list-item]
            LineCollection(list(medians), colors=INK, linewidths=0.6, snap=False),  # type: ignore[list-item]
        ]
    for collection in collections:
        collection.set_rasterized(is_crowded)
        band.add_collection(collection, autolim=False)
    band.set(**{"ylim" if is_horizontal(side) else "xlim": chart.limits})
    axis_side = _axis_side(side)
    band.spines[axis_side].set_position(("outward", 1.5))
    draw_height_axis(band, axis_side, *readable_ticks(*chart.limits, 3, axis_side, thickness, fonts), "", fonts)


def prepare_space(band: Axes, side: Side, fonts: Fonts) -> None:
    """Gives the caller's own axes a value axis that follows what is drawn in them."""
    axis_side = _axis_side(side)
    band.spines[axis_side].set(visible=True, linewidth=0.6, position=("outward", 1.5))
    axis = band.yaxis if is_horizontal(side) else band.xaxis
    axis.set_major_locator(TicksInView(2))
    axis.set_tick_params(length=2.5 * fonts.unit, pad=2 * fonts.unit, width=0.6, labelsize=fonts.note)


def _axis_side(side: Side) -> Side:
    return "left" if is_horizontal(side) else "bottom"
