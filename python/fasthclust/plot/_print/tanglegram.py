"""Draws two trees face to face."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from fasthclust.plot._model.colors import Coloring
from fasthclust.plot._model.geometry import Spans, skeleton
from fasthclust.plot._model.pairing import Half
from fasthclust.plot._model.palettes import MISSING, rgb
from fasthclust.plot._print.branches import draw_tree_band, set_leaf_limits, straight
from fasthclust.plot._print.height_axis import (
    draw_cut_line,
    draw_height_axis,
    height_axis_room,
    height_ticks,
    tick_room,
)
from fasthclust.plot._print.labels import (
    MOST_BY_DEFAULT,
    LeafLabels,
    draw_labels,
    leaf_labels,
    write_labels,
)
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.placement import OPPOSITE, Side, strip_bare
from fasthclust.plot._print.setup import Setup
from fasthclust.plot._print.strips import draw_strips, name_room
from fasthclust.plot._print.text import LITERAL, line_height, shortened, widest

_TREE_WIDTH, _LINKS_WIDTH = 1.9, 1.3
_TREE_SHARE = 0.33  # of what the labels leave
_LABEL_SHARE = 0.2
_GAP = 0.03


def draw_tanglegram(
    halves: list[Half],
    ends: NDArray[np.intp],
    shared: Coloring,
    tangle: float,
    setup: Setup,
    tree_size: float | None,
    title: str | None,
) -> dict[str, Axes]:
    """The line from position i on the left goes to `ends[i]` on the right. A `tree_size` of 0 hides the trees."""
    fonts, color_by = setup.fonts, halves[0].color_by
    labels = [leaf_labels(half.names, MOST_BY_DEFAULT, fonts) for half in halves]
    keys = [] if color_by is None else [color_by.key]
    with Panel(setup, keys, title, lambda width, _: 0.3 * width) as panel:
        panel.reserve("top", line_height(fonts.text) + 0.05)
        panel.reserve("bottom", height_axis_room(skeleton(halves[0].tree, tips=2), "bottom", None, fonts) + _GAP)
        headings = [half.heading for half in halves]
        if panel.grows:
            height = setup.size[1] or max(min(max(0.16 * len(ends), 1.6), 6.5), labels[0].least_length)
            labels = [each.fitted(height) for each in labels]
            width = max(_TREE_WIDTH, widest(headings, fonts.text, "bold")) if tree_size is None else tree_size
            links = max(_LINKS_WIDTH * fonts.unit, height / 8)
        else:
            if color_by is not None and not labels[0].fitted(panel.room(False)).complete:
                panel.reserve("top", name_room([color_by.key.title], fonts))
            height, links = panel.room(False), panel.room(True)
            labels = [each.fitted(height, _LABEL_SHARE * links) for each in labels]
            width = _TREE_SHARE * (links - 2 * labels[0].room()) if tree_size is None else tree_size
        sides: tuple[Side, Side] = ("left", "right")
        axes = {"links": panel.ax}
        _draw_links(panel.ax, ends, shared, height)
        for side, half, texts in zip(sides, halves, labels, strict=True):
            axes[side] = _draw_half(panel, side, half, texts, width, height)
        pad = 72 * (tick_room(fonts) + line_height(fonts.note) + _GAP) + 3 * fonts.unit
        panel.ax.set_xlabel(f"Entanglement {tangle:.3f}", size=fonts.text, labelpad=pad, **LITERAL)
        panel.finish(links, height)
    return axes


def _draw_links(ax: Axes, ends: NDArray[np.intp], shared: Coloring, height: float) -> None:
    strip_bare(ax)
    set_leaf_limits(ax, False, -0.5, len(ends) - 0.5)
    starts = np.argsort(shared.codes > 0, kind="stable")  # coloured lines on top
    lines = straight("left")(np.c_[starts, ends[starts]].astype(float), np.tile([0.0, 1.0], (len(ends), 1)))
    colors = np.where(shared.codes[:, None] > 0, shared.colors, rgb(MISSING))[starts]
    width = np.clip(0.15 * 72 * height / len(ends), 0.3, 1.2)
    alpha = np.clip(72 * height / len(ends) / width, 0.03, 1)  # so that a crowd of lines shows its density
    ax.add_collection(LineCollection(list(lines), colors=colors, linewidths=width, alpha=alpha), autolim=False)


def _draw_half(panel: Panel, side: Side, half: Half, labels: LeafLabels, width: float, height: float) -> Axes:
    count, shape, fonts = len(half.tree), skeleton(half.tree), panel.fonts
    positions = np.arange(count, dtype=float)
    colors = None if half.color_by is None else half.color_by.colors
    has_strip = half.color_by is not None and not labels.complete
    if labels.complete:
        panel.stack(side, labels.width)
    else:
        draw_strips(panel, side, list(filter(None, [half.color_by])), Spans.around(positions), "top")
        draw_labels(panel, side, labels, positions, height, colors)
    ax = panel.band(side, width or 1e-3, _GAP)
    ax.set_xlim(shape.floor, shape.ceiling)
    if labels.complete:
        write_labels(ax, OPPOSITE[side], labels, np.c_[np.full(count, shape.floor), positions], colors)
    if width:
        draw_tree_band(ax, side, half.tree, shape, half.cut.clusters, height, 1.2 * fonts.unit)
        if half.cut.height is not None:
            draw_cut_line(ax, straight(side)(np.array([-0.5, count - 0.5]), np.full(2, half.cut.height)))
        ticks, numbers = height_ticks(shape, "bottom", width, fonts)
        draw_height_axis(ax, "bottom", ticks, numbers, "Height", fonts)
        ax.spines["bottom"].set_position(("outward", 2))
        panel.stack(side, widest(numbers, fonts.note) / 2)

    # A heading that is wider than its tree starts at the root, and runs on over the labels.
    room = width + (0 if has_strip else labels.room() + 0.4)
    (heading,) = shortened([half.heading], fonts.text, max(room, width), "bold")
    place = {"x": 0.5} if widest([heading], fonts.text, "bold") <= width else {"x": int(side == "right"), "ha": side}
    ax.set_title(heading, size=fonts.text, weight="bold", y=1, pad=4, **place, **LITERAL)
    return ax
