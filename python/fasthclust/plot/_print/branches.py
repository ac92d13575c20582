"""Draws the branches of a tree as one collection of a few long paths."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from numpy.typing import NDArray

from fasthclust._input import FloatArray
from fasthclust._tree import Tree
from fasthclust.plot._model.colors import Coloring
from fasthclust.plot._model.geometry import MIXED, Lines, Skeleton, node_codes, stems_and_bars, thinned
from fasthclust.plot._model.palettes import INK, lightness, rgb
from fasthclust.plot._print.placement import Side, is_horizontal

# From leaf positions and heights to points of the axes, with x and y along a new last axis.
Projection: TypeAlias = Callable[[FloatArray, FloatArray], FloatArray]

# Subtrees that span up to so many points get each width and fade. Wider ones get the last.
_SPANS = np.array([0.15, 0.4, 1.0, 2.25, 4.0, 6.25, 9.0])
_WIDTHS = np.array([0.15, 0.2, 0.25, 0.35, 0.5, 0.65, 0.8, 0.9])
_FADES = np.array([0.78, 0.55, 0.28, 0, 0, 0, 0, 0])
# Lines closer than this share of the drawing are joined. It is finer than a page at 600 dots per inch.
_RESOLUTION = 8192
# Agg aligns a path with the pixels only if it is short, and runs out of memory if it is very long.
_POINTS_PER_PATH = 900


def straight(root: Side) -> Projection:
    """The projection of a tree whose root is on this side."""
    return lambda position, height: np.stack((position, height) if is_horizontal(root) else (height, position), axis=-1)


def set_leaf_limits(ax: Axes, horizontal: bool, low: float, high: float) -> None:
    """Leaves run from left to right, or from top to bottom."""
    ax.set(**{"xlim": (low, high)} if horizontal else {"ylim": (high, low)})


def set_height_limits(ax: Axes, root: Side, shape: Skeleton, margin: float = 0.02) -> tuple[float, float]:
    """Returns the heights at the leaves' edge and at the root's."""
    limits = shape.floor, shape.ceiling + margin * (shape.ceiling - shape.floor)
    ax.set(**{"ylim" if is_horizontal(root) else "xlim": limits if root in ("top", "right") else limits[::-1]})
    return limits


def draw_tree_band(
    ax: Axes, root: Side, tree: Tree, shape: Skeleton, clusters: Coloring | None, length: float, weight: float
) -> None:
    """Fills bare axes, `length` inches along the leaves, with a tree."""
    set_height_limits(ax, root, shape, 0.04)
    draw_branches(ax, tree, shape, clusters, straight(root), length / len(tree), 0.75 * weight)


def draw_branches(
    ax: Axes,
    tree: Tree,
    shape: Skeleton,
    clusters: Coloring | None,
    project: Projection,
    pitch: float,
    weight: float,
    bar_step: float = np.inf,
) -> None:
    """`clusters` run from left to right, and leaves are `pitch` inches apart. `weight` scales the width of the lines.

    Bars bend every `bar_step` positions.
    """
    codes = np.full(len(shape.size), MIXED) if clusters is None else node_codes(tree, clusters.codes)
    background = to_rgba(ax.figure.figure.get_facecolor())
    paper = np.array(background[:3]) if background[3] else np.ones(3)
    ink = rgb("white" if lightness(paper) < 0.3 else INK)
    colors = ink if clusters is None else np.concatenate([ink, clusters.table])
    # Small subtrees of a crowded tree get thin and pale lines, so that they do not run together into a slab.
    grades = np.searchsorted(_SPANS, 72 * pitch * shape.size)
    stems, bars = stems_and_bars(shape, grades * len(colors) + codes - MIXED)
    if len(shape.tips) > _RESOLUTION:
        stems, bars = thinned(stems, _RESOLUTION), thinned(bars, _RESOLUTION)
    bars = _divided(bars, bar_step)

    segments = np.concatenate(
        [
            project(np.c_[stems.at, stems.at], np.c_[stems.low, stems.high]),
            project(np.c_[bars.low, bars.high], np.c_[bars.at, bars.at]),
        ]
    )
    paths, styles = _paths_by_style(segments, np.r_[stems.style, bars.style])
    grade, color = np.divmod(styles, len(colors))
    shades = colors[color] + _FADES[grade, None] * (paper - colors[color])
    widths = np.maximum(weight * _WIDTHS[grade], _WIDTHS[0])
    lines = LineCollection(paths, colors=shades, linewidths=widths, capstyle="projecting", gid="branches")
    ax.add_collection(lines, autolim=False)
    _draw_wedges(ax, shape, colors[codes - MIXED], project)


def _divided(lines: Lines, step: float) -> Lines:
    """The lines in equal pieces no longer than `step`."""
    pieces = np.maximum(np.ceil((lines.high - lines.low) / step), 1).astype(np.intp)
    line = np.repeat(np.arange(len(pieces)), pieces)
    piece = np.arange(len(line)) - (np.cumsum(pieces) - pieces)[line]
    length = ((lines.high - lines.low) / pieces)[line]
    low = lines.low[line] + piece * length
    return Lines(lines.at[line], low, low + length, lines.style[line])


def _paths_by_style(segments: FloatArray, styles: NDArray[np.intp]) -> tuple[list[FloatArray], NDArray[np.intp]]:
    """Paths of segments that NaN keeps apart, and the style of each."""
    order = np.argsort(styles, kind="stable")
    points = np.concatenate([segments[order], np.full((len(order), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    styles = np.repeat(styles[order], 3)
    starts = np.union1d(np.flatnonzero(np.diff(styles)) + 1, np.arange(0, len(points), _POINTS_PER_PATH))
    return np.split(points, starts[1:]), styles[starts]


def _draw_wedges(ax: Axes, shape: Skeleton, node_colors: FloatArray, project: Projection) -> None:
    """A tip that stands for several leaves is a wedge as high as its own merge."""
    nodes = shape.tips[(shape.size[shape.tips] > 1) & (shape.height[shape.tips] > shape.floor)]
    if len(nodes):
        floor = np.full(len(nodes), shape.floor)
        corners = project(shape.position[nodes, None] + [-0.38, 0, 0.38], np.c_[floor, shape.height[nodes], floor])
        colors = node_colors[nodes]
        wedges = PolyCollection(list(corners), facecolors=0.7 + 0.3 * colors, edgecolors=colors, linewidths=0.7)
        ax.add_collection(wedges, autolim=False)
