"""What stands along one axis of a heatmap: measured first, so that it can be fitted, and then drawn."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from fasthclust._input import FloatArray
from fasthclust.plot._model.board import MOST_LABELS, Edge
from fasthclust.plot._model.colors import Coloring, distinct_strips
from fasthclust.plot._model.geometry import Spans, gapped_positions, skeleton
from fasthclust.plot._print.branches import draw_tree_band
from fasthclust.plot._print.labels import LeafLabels, draw_labels, leaf_labels
from fasthclust.plot._print.panel import Margins
from fasthclust.plot._print.placement import OPPOSITE, Side, is_horizontal
from fasthclust.plot._print.setup import Fonts
from fasthclust.plot._print.side_charts import axis_numbers, axis_room, draw_chart, prepare_space
from fasthclust.plot._print.slice_titles import SliceTitles, draw_titles, fit_titles
from fasthclust.plot._print.strips import draw_strips, name_band, name_room, strip_pitch
from fasthclust.plot._print.text import LITERAL, line_height, widest

# In inches, at the usual font size.
_CELL = 0.24
_BLOCK_GAP = 0.045
_GAP = 0.025
_CHART, _CHART_GAP = 0.55, 0.07


@dataclass(frozen=True)
class EdgeLayout:
    """An edge with its tree and strips on `side`, and its labels opposite. All lengths are inches.

    Text is fitted to an axis of this `length`, and takes at most `text_room` across it. Trees and charts have a
    `share` of their usual thickness.
    """

    edge: Edge
    side: Side
    fonts: Fonts
    all_labels: LeafLabels
    length: float = np.inf
    text_room: float = np.inf
    share: float = 1.0

    @classmethod
    def of(cls, edge: Edge, fonts: Fonts) -> EdgeLayout:
        return cls(edge, "left" if edge.name == "row" else "top", fonts, leaf_labels(edge.names, MOST_LABELS, fonts))

    def natural_length(self, usual: float, least_cell: float) -> float:
        count, gaps = self.edge.count, self.edge.arrangement.blocks[-1]
        cells = max(
            min(count * max(_CELL, min(0.5, 2 / count)), usual), self.all_labels.least_length, count * least_cell
        )
        return float(cells + min(_BLOCK_GAP * self.fonts.unit * gaps, cells * 0.15 / 0.85))

    @property
    def length_for_labels(self) -> float:
        gaps = self.edge.arrangement.blocks[-1] * self.all_labels.complete
        return float(self.all_labels.tightest_length + _BLOCK_GAP * self.fonts.unit * gaps)

    def positions(self, length: float) -> FloatArray:
        """The position of each cell, on an axis on which a cell is 1 wide."""
        blocks = self.edge.arrangement.blocks
        gap = min(_BLOCK_GAP * self.fonts.unit, 0.15 * length / max(blocks[-1], 1))
        return gapped_positions(blocks, gap * len(blocks) / (length - gap * blocks[-1]))

    @cached_property
    def labels(self) -> LeafLabels:
        return self.all_labels.fitted(
            self._pitch * self.edge.count if self.all_labels.complete else self.length, self.text_room
        )

    @cached_property
    def titles(self) -> SliceTitles | None:
        positions, size = self.positions(self.length), self.fonts.text
        return fit_titles(self.edge.arrangement, self.side, positions, self.length, size, self.text_room)

    @cached_property
    def strips(self) -> list[Coloring]:
        return distinct_strips(self.edge.arrangement.strips)

    @property
    def flexible(self) -> float:
        """The thickness of the parts that can give way."""
        return self._tree * (self.edge.tree_size is None) + self._chart * len(self.edge.charts)

    @property
    def near(self) -> float:
        """The thickness on the side of the tree."""
        titles = 0.0 if self.titles is None else self.titles.thickness + _GAP
        strips = len(self.strips) * strip_pitch(self.fonts) + _GAP * bool(self.strips)
        return strips + self._charts * is_horizontal(self.side) + (self._tree + _GAP) * bool(self._tree) + titles

    @property
    def far(self) -> float:
        """The thickness on the side of the labels."""
        return self._charts * (not is_horizontal(self.side)) + self.label_room

    @property
    def label_room(self) -> float:
        return self.labels.room(self._pitch if is_horizontal(self.side) else 0)

    def name_room(self, most: float) -> float:
        """What the names of strips and charts take at the right end of the columns, or at the bottom of the rows."""
        names = [strip.key.title for strip in self.strips]
        if is_horizontal(self.side):
            return name_room([*names, *self._band_names], self.fonts, most)
        below = [
            self._name_below(name, size, most) for name, size in zip(self._band_names, self._band_sizes, strict=True)
        ]
        return max(name_room(names, self.fonts, most), self.axis_room + max(below, default=0))

    @property
    def axis_room(self) -> float:
        """What value axes take at the left end of the columns, or at the bottom of the rows."""
        charts = [*self.edge.charts.values(), *[None] * len(self.edge.spaces)]
        return max((axis_room(chart, self.side, self.fonts) for chart in charts), default=0.0)

    def draw(self, near: Margins, far: Margins, length: float, most_for_names: float) -> dict[str, Axes]:
        """Draws along axes that are `length` long, which is at least the length that the text was fitted to."""
        edge, side, positions = self.edge, self.side, self.positions(length)
        end: Side = "right" if is_horizontal(side) else "bottom"
        strips = self.strips[::-1]  # stacked outwards, so that they read in the order of their legends
        near.stack(side, _GAP * bool(strips))
        bands = draw_strips(near, side, strips, Spans.around(positions), end, most_for_names)
        axes = {f"{edge.name}_annotations[{each.key.title}]": band for each, band in zip(strips, bands, strict=True)}
        axes |= self._draw_charts(near if is_horizontal(side) else far, positions, length, most_for_names)
        forest, roots, cut = edge.arrangement.forest, edge.arrangement.roots, edge.arrangement.cut
        if forest is not None and self._tree:
            band = axes[f"{edge.name}_tree"] = near.band(side, self._tree, _GAP)
            # Branches closer than a point would merge into a block of ink, so a large tree shows only its top.
            tips = min(len(forest), max(int(60 * length), 2 * roots))
            shape = skeleton(forest, positions, tips=tips, trim=True, roots=roots)
            draw_tree_band(band, side, forest, shape, cut and cut.clusters, length, self.fonts.unit)
        if self.titles is not None:
            band = axes[f"{edge.name}_titles"] = near.band(side, self.titles.thickness, _GAP)
            draw_titles(band, side, self.titles, positions)
        draw_labels(far, OPPOSITE[side], self.labels, positions, length)
        return axes

    @property
    def _pitch(self) -> float:
        return float(self.length / (self.positions(self.length)[-1] + 1))

    @property
    def _tree(self) -> float:
        if not self.edge.shows_tree:
            return 0.0
        return self.edge.tree_size or self.share * min(0.45 + self.edge.count / 200, 0.8)

    @property
    def _chart(self) -> float:
        return _CHART * self.fonts.unit * min(max(1.5 * self.share, 0.6), 1) * (0.8 if is_horizontal(self.side) else 1)

    @property
    def _band_names(self) -> list[str]:
        return [*(chart.name for chart in self.edge.charts.values()), *self.edge.spaces]

    @property
    def _band_sizes(self) -> list[float]:
        return [*[self._chart] * len(self.edge.charts), *self.edge.spaces.values()]

    @property
    def _chart_gap(self) -> float:
        """Wide enough for the numbers at the ends of two value axes."""
        numbers = [] if is_horizontal(self.side) else [axis_numbers(chart) for chart in self.edge.charts.values()]
        overhang = max((0.6 * widest(each, self.fonts.note) for each in numbers), default=0.0)
        return max(_CHART_GAP * self.fonts.unit * (1 if is_horizontal(self.side) else 1.3), overhang)

    @property
    def _charts(self) -> float:
        return sum(size + self._chart_gap for size in self._band_sizes) + _GAP * bool(self._band_sizes)

    def _name_below(self, name: str, thickness: float, most: float) -> float:
        """The height of a chart's name under its value axis, where it is written level if it fits."""
        is_level = widest([name], self.fonts.note) <= thickness + self._chart_gap
        return line_height(self.fonts.note) * bool(name) if is_level else name_room([name], self.fonts, most)

    def _draw_charts(self, margins: Margins, positions: FloatArray, length: float, most: float) -> dict[str, Axes]:
        edge, fonts, horizontal = self.edge, self.fonts, is_horizontal(self.side)
        side: Side = "top" if horizontal else "right"
        keys = [*edge.charts, *(f"{edge.name}_axes[{name}]" for name in edge.spaces)]
        parts = list(zip(keys, self._band_names, self._band_sizes, strict=True))
        axes = {}
        for key, name, thickness in parts[::-1] if horizontal else parts:
            band = axes[key] = margins.band(side, thickness, self._chart_gap)
            if key in edge.charts:
                draw_chart(band, side, edge.charts[key], positions, length, thickness, fonts)
            else:
                prepare_space(band, side, fonts)
            if horizontal:
                name_band(margins, band, name, "right", most)
            elif self._name_below(name, thickness, most) == line_height(fonts.note):
                offset = (0, -72 * self.axis_room)
                style = {"ha": "center", "va": "top", "size": fonts.note, **LITERAL}
                band.annotate(name, (0.5, 0), offset, "axes fraction", "offset points", **style)
            else:
                name_band(margins, band, name, "bottom", most, self.axis_room)
        margins.stack(side, _GAP * bool(axes))
        margins.reserve("left" if horizontal else "bottom", self.axis_room if horizontal else self.name_room(most))
        return axes
