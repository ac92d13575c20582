"""A dendrogram whose leaves lie on a circle. Data coordinates put the leaves at radius 1."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from fasthclust._input import FloatArray
from fasthclust.plot._model.colors import Coloring
from fasthclust.plot._model.palettes import UNASSIGNED
from fasthclust.plot._model.scene import Scene
from fasthclust.plot._print.branches import draw_branches
from fasthclust.plot._print.cells import block_means, cells_of_pixels
from fasthclust.plot._print.height_axis import draw_cut_line, draw_height_axis, height_axis_room, height_ticks
from fasthclust.plot._print.labels import LABEL_GAP, LeafLabels, spread_labels, write_outward
from fasthclust.plot._print.node_text import draw_node_text
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.placement import SIDES, is_horizontal
from fasthclust.plot._print.strips import THICKNESS, strip_pitch
from fasthclust.plot._print.text import LITERAL, widest

_ROOT_RADIUS = 0.15
_OPENING = np.radians(26)
_WIDEST_OPENING = np.radians(60)
_RING_GAP = 0.06
_ARC_PIECES = 360
_RING_PIECES = 2880


@dataclass(frozen=True)
class _Dial:
    """Leaves run clockwise from the top over `sweep` radians. The opening that remains holds the height axis."""

    count: int
    sweep: float
    floor: float
    ceiling: float

    def angle(self, position: FloatArray) -> FloatArray:
        return np.pi / 2 - 0.02 - self.sweep * (position + 0.5) / self.count

    def radius(self, height: FloatArray) -> FloatArray:
        return 1 - (1 - _ROOT_RADIUS) * (height - self.floor) / (self.ceiling - self.floor)

    def point(self, position: FloatArray, radius: FloatArray) -> FloatArray:
        angle = self.angle(position)
        return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)

    def __call__(self, position: FloatArray, height: FloatArray) -> FloatArray:
        return self.point(position, self.radius(height))


def draw_circular(panel: Panel, scene: Scene, labels: LeafLabels, size: tuple[float | None, float | None]) -> None:
    ax, shape, count = panel.ax, scene.shape, len(scene.shape.tips)
    fonts, pitch = panel.fonts, strip_pitch(panel.fonts)
    title = "Height" if scene.height_label is None else scene.height_label
    all_strips = scene.strips(labels_show_colors=False)
    # The opening must be this wide at the rim for the strips' names, and for the axis halfway in.
    opening_width = max(
        widest([strip.key.title for strip in all_strips], fonts.note) + 0.15,
        1.2 * height_axis_room(shape, "left", title, fonts),
    )
    if panel.grows:
        natural = max(min(1.4 + count / 100, 2.8), labels.least_length / 5.2, opening_width / 0.85)
        radius = min((length / 2 for length in size if length), default=natural)
    else:
        outer = min(panel.room(True), panel.room(False)) / 2
        labels = labels.fitted(4 * outer, 0.35 * outer)
        radius = max(outer - labels.room() - _RING_GAP - len(all_strips) * pitch, outer / 4)
    opening = float(np.clip(np.arcsin(min(opening_width / radius, 1)), _OPENING, _WIDEST_OPENING))
    dial = _Dial(count, 2 * np.pi - opening, shape.floor, shape.ceiling)
    labels = labels.fitted(radius * dial.sweep)
    strips = scene.strips(labels.complete)

    for index, strip in enumerate(strips):
        inner = 1 + (_RING_GAP + index * pitch) / radius
        _draw_ring(ax, scene, dial, strip, inner, inner + THICKNESS * fonts.unit / radius, fonts.note)
    rim = 1 + (_RING_GAP * bool(strips) + len(strips) * pitch) / radius
    _draw_labels(ax, dial, labels, scene.label_colors, rim, radius)
    draw_branches(
        ax, scene.tree, shape, scene.clusters, dial, radius * dial.sweep / count / 2, fonts.unit, count / _ARC_PIECES
    )
    if scene.cut_height is not None:
        draw_cut_line(ax, dial(np.linspace(-0.5, count - 0.5, _ARC_PIECES), np.full(_ARC_PIECES, scene.cut_height)))

    ticks, names = height_ticks(shape, "left", radius * (1 - _ROOT_RADIUS), fonts)
    ax.spines["left"].set_position(("data", 0))
    draw_height_axis(ax, "left", dial.radius(ticks), names, title, fonts)
    ax.yaxis.label.set(y=(rim + 0.97) / (2 * rim), ha="right", size=fonts.text)
    ax.set(xlim=(-rim, rim), ylim=(-rim, rim), aspect="equal")
    for side in SIDES:
        panel.stack(side, labels.room())
    if not panel.grows:
        # The axes are square, and the legends are placed from their edges.
        spare = (panel.room(True) - panel.room(False)) / 2
        for side in SIDES:
            panel.stack(side, max(-spare if is_horizontal(side) else spare, 0))
    panel.finish(2 * rim * radius, 2 * rim * radius)
    draw_node_text(ax, scene.node_text, shape, dial, "top", 0.0, fonts.small)


def _draw_ring(ax: Axes, scene: Scene, dial: _Dial, strip: Coloring, inner: float, outer: float, size: float) -> None:
    edges = np.linspace(-0.5, dial.count - 0.5, _RING_PIECES + 1)
    ranges = cells_of_pixels(scene.leaf_spans, edges)
    colors = block_means(strip.colors[None], np.array([[0, 1]]), ranges)[0]
    colors[ranges[:, 0] == ranges[:, 1]] = 1
    # Neighbouring pieces of one colour are one polygon, so that no seams show between them.
    starts = np.flatnonzero(np.diff(colors.round(6), axis=0, prepend=-1).any(axis=1))
    polygons = []
    for start, stop in zip(starts, np.r_[starts[1:], _RING_PIECES], strict=True):
        arc = edges[start : stop + 1]
        polygons.append(dial.point(np.r_[arc, arc[::-1]], np.repeat([inner, outer], len(arc))))
    colors = colors[starts].clip(0, 1)
    ax.add_collection(PolyCollection(polygons, facecolors=colors, edgecolors=colors, linewidths=0.15), autolim=False)
    write_outward(ax, strip.key.title, (0, (inner + outer) / 2), "left", LABEL_GAP / 2, ax.transData, size=size)


def _draw_labels(
    ax: Axes, dial: _Dial, labels: LeafLabels, colors: FloatArray | None, rim: float, inches: float
) -> None:
    """Labels point away from the centre. `inches` is the length of radius 1."""
    if not labels.texts:
        return
    positions = np.arange(dial.count, dtype=float)
    if not labels.complete:
        true, positions = positions[labels.places], spread_labels(labels, positions, inches * dial.sweep)
        radii = rim + np.array([0.05, 0.25, 0.8, 1]) * labels.leader / inches
        leaders = dial.point(np.c_[true, true, positions, positions], radii)
        lines = LineCollection(list(leaders), colors=UNASSIGNED, linewidths=0.5, clip_on=False)
        ax.add_collection(lines, autolim=False)
        rim = radii[-1]
    points = dial.point(positions, np.asarray(rim + LABEL_GAP / inches))
    degrees = np.degrees(dial.angle(positions))
    for text, place, (x, y), angle in zip(labels.texts, labels.places, points, degrees, strict=True):
        style = {"rotation": angle + 180 * (x < 0), "ha": "right" if x < 0 else "left", "va": "center_baseline"}
        if colors is not None:
            style["color"] = tuple(colors[place])
        ax.text(x, y, text, rotation_mode="anchor", **labels.font, **style, **LITERAL)
