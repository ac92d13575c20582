"""The labelled axis of merge heights, and the line of a cut."""

from __future__ import annotations

from typing import Any

from matplotlib.axes import Axes

from fasthclust._input import FloatArray
from fasthclust._tree import Tree
from fasthclust.plot._model.geometry import Skeleton
from fasthclust.plot._model.names import one_line
from fasthclust.plot._model.ticks import round_ticks
from fasthclust.plot._print.placement import Side, is_horizontal
from fasthclust.plot._print.setup import Fonts
from fasthclust.plot._print.text import LITERAL, line_height, widest

_TICK, _PAD = 2.5, 2.0  # points


def how_made(tree: Tree) -> str:
    return one_line(", ".join(part for part in (tree.metric, tree.method) if isinstance(part, str)))


def height_title(tree: Tree, length: float, fonts: Fonts) -> str:
    """Says how the tree was made, if that is known and fits in `length` inches."""
    title = f"Height ({how_made(tree)})"
    return title if how_made(tree) and widest([title], fonts.text) <= length else "Height"


def readable_ticks(
    low: float, high: float, most: int, side: Side, length: float, fonts: Fonts
) -> tuple[FloatArray, list[str]]:
    """As many of about `most` round numbers as can be read along `length` inches of this side."""
    ticks, names = round_ticks(low, high, most)
    step = 1.3 * widest(names, fonts.note) if is_horizontal(side) else 1.1 * line_height(fonts.note)
    stride = 1 + int(step / length * (high - low) / (ticks[1] - ticks[0]))
    if stride >= len(ticks):
        # One number alone gives no scale. Two that lie nearer to the ends may have room.
        finer, texts = round_ticks(low, high, 3 * most)
        if (finer[-1] - finer[0]) / (high - low) * length >= step and max(map(len, texts)) <= max(map(len, names)):
            return finer[[0, -1]], [texts[0], texts[-1]]
    return ticks[::stride], names[::stride]


def height_ticks(shape: Skeleton, side: Side, length: float, fonts: Fonts) -> tuple[FloatArray, list[str]]:
    return readable_ticks(shape.floor, shape.ceiling, min(int(length / 0.3 / fonts.unit), 7), side, length, fonts)


def tick_room(fonts: Fonts) -> float:
    return fonts.unit * (_TICK + _PAD) / 72


def height_axis_room(shape: Skeleton, side: Side, title: str | None, fonts: Fonts) -> float:
    """The most inches that the axis takes, whatever its length."""
    names = [name for most in (2, 4, 7) for name in round_ticks(shape.floor, shape.ceiling, most)[1]]
    numbers = line_height(fonts.note) if is_horizontal(side) else widest(names, fonts.note)
    lines = len((title or "Height").split("\n"))
    return tick_room(fonts) + 2 * fonts.unit * _PAD / 72 + numbers + lines * line_height(fonts.text)


def draw_height_axis(ax: Axes, side: Side, ticks: FloatArray, names: list[str], title: str, fonts: Fonts) -> None:
    axis: Any = ax.xaxis if is_horizontal(side) else ax.yaxis
    axis.set_ticks_position(side)
    pad = fonts.unit * _PAD
    axis.set_tick_params(length=fonts.unit * _TICK, pad=pad, width=0.6, labelsize=fonts.note, direction="out")
    axis.set_ticks(ticks, names, **LITERAL)
    axis.set_label_text(title, size=fonts.text, **LITERAL)
    axis.labelpad = 2 * pad
    ax.spines[side].set(visible=True, linewidth=0.6, bounds=(ticks[0], ticks[-1]))


def draw_cut_line(ax: Axes, points: FloatArray) -> None:
    ax.plot(*points.T, color="#555555", linewidth=0.7, linestyle=(0, (4, 3)), gid="cut", scalex=False, scaley=False)
