"""A dendrogram whose leaves lie along a line."""

from __future__ import annotations

import numpy as np

from fasthclust.plot._model.scene import Scene
from fasthclust.plot._print.branches import draw_branches, set_height_limits, set_leaf_limits, straight
from fasthclust.plot._print.height_axis import (
    draw_cut_line,
    draw_height_axis,
    height_axis_room,
    height_ticks,
    height_title,
)
from fasthclust.plot._print.labels import LABEL_GAP, MOST_BY_DEFAULT, LeafLabels, draw_labels, write_labels
from fasthclust.plot._print.node_text import draw_node_text, node_text_width
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.placement import OPPOSITE, Side, is_horizontal
from fasthclust.plot._print.strips import draw_strips, name_room, strip_pitch
from fasthclust.plot._print.text import line_height, text_widths, widest

_DEPTH = 3.0
_LABEL_SHARE, _NAME_SHARE = 0.45, 0.25


def draw_rectangular(
    panel: Panel, scene: Scene, labels: LeafLabels, root: Side, size: tuple[float | None, float | None]
) -> None:
    ax, shape, count = panel.ax, scene.shape, len(scene.shape.tips)
    fonts, node_width = panel.fonts, node_text_width(scene.node_text, panel.fonts.small)
    horizontal, leaf_side, project = is_horizontal(root), OPPOSITE[root], straight(root)
    axis_side: Side = "left" if horizontal else "bottom"
    name_end: Side = "left" if horizontal else "top"
    set_leaf_limits(ax, horizontal, -0.5, count - 0.5)
    limits = set_height_limits(ax, root, shape)

    panel.stack(axis_side, height_axis_room(shape, axis_side, scene.height_label, fonts) + 0.04)
    most = np.inf if panel.grows else _NAME_SHARE * panel.space[not horizontal]
    names = [strip.key.title for strip in scene.strips(labels_show_colors=panel.grows and labels.complete)]
    panel.reserve(name_end, name_room(names, fonts, most))
    root_room = (line_height(fonts.small) if horizontal else node_width) + 0.03 if scene.node_text else 0.0
    panel.stack(root, root_room)
    if panel.grows:
        length, depth = size if horizontal else size[::-1]
        length = length or _natural_length(scene, labels, node_width, horizontal)
        depth = depth or max(_DEPTH, length / 5, widest([scene.height_label or ""], fonts.text))
        labels = labels.fitted(length)
    else:
        length, depth = panel.room(horizontal), panel.room(not horizontal)
        labels = labels.fitted(length, _LABEL_SHARE * depth)
    strips = scene.strips(labels.complete)
    if not panel.grows:
        depth = max(depth - labels.room() - len(strips) * strip_pitch(fonts) - 0.05, depth / 10)

    hanging = scene.hangs and labels.complete
    if hanging:
        _hang_labels(panel, scene, labels, leaf_side, depth / (limits[1] - limits[0]))
    if strips:
        panel.stack(leaf_side, 0.045 * fonts.unit)
        draw_strips(panel, leaf_side, strips, scene.leaf_spans, name_end, most)
    if not hanging:
        draw_labels(panel, leaf_side, labels, np.arange(count, dtype=float), length, scene.label_colors)

    draw_branches(ax, scene.tree, shape, scene.clusters, project, length / count, fonts.unit)
    if scene.cut_height is not None:
        draw_cut_line(ax, project(np.array([-0.5, count - 0.5]), np.full(2, scene.cut_height)))
    ticks, names = height_ticks(shape, axis_side, depth, fonts)
    title = height_title(scene.tree, depth, fonts) if scene.height_label is None else scene.height_label
    ax.spines[axis_side].set_position(("outward", 72 * 0.04))
    draw_height_axis(ax, axis_side, ticks, names, title, fonts)
    for side in (root, leaf_side):
        panel.reserve(side, (line_height(fonts.note) if horizontal else widest(names, fonts.note)) / 2)

    panel.finish(*((length, depth) if horizontal else (depth, length)))
    draw_node_text(ax, scene.node_text, shape, project, root, root_room, fonts.small)


def _natural_length(scene: Scene, labels: LeafLabels, node_width: float, horizontal: bool) -> float:
    count = len(scene.shape.tips)
    comfortable = min(max(count * (0.17 if len(scene.tree) == count else 0.35), 2.5 if horizontal else 1.8), 8.0)
    for_nodes = 0.6 * node_width * count if horizontal and count <= MOST_BY_DEFAULT else 0.0
    return max(comfortable, labels.least_length, min(for_nodes, 40.0))


def _hang_labels(panel: Panel, scene: Scene, labels: LeafLabels, side: Side, inches_per_height: float) -> None:
    """Writes each label at the end of its own leaf, and stacks room for those that reach beyond the axes."""
    shape = scene.shape
    ends = np.where(shape.size[shape.tips] > 1, shape.floor, shape.height[shape.tips])
    points = straight(OPPOSITE[side])(np.arange(len(ends), dtype=float), ends)
    write_labels(panel.ax, side, labels, points, scene.label_colors)
    reach = LABEL_GAP + text_widths(labels.texts, labels.size) - (ends - shape.floor) * inches_per_height
    panel.stack(side, float(reach.max()))
