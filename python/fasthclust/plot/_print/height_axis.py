"""The labelled axis of merge heights, and the line of a cut."""

from __future__ import annotations

from typing import Any

from matplotlib.axes import Axes

from fasthclust._input import FloatArray
from fasthclust._tree import Tree
from fasthclust.plot._model.geometry import Skeleton
from fasthclust.plot._model.names import one_line
from fasthclust.plot._print.placement import Side, is_horizontal
from fasthclust.plot._print.text import LITERAL, NOTE_SIZE, TEXT_SIZE, line_height, round_ticks, widest

_TICK, _PAD = 2.5, 2.0  # points


def how_made(tree: Tree) -> str:
    return one_line(", ".join(part for part in (tree.metric, tree.method) if isinstance(part, str)))


def height_title(tree: Tree, length: float) -> str:
    """Says how the tree was made, if that is known and fits in `length` inches."""
    title = f"Height ({how_made(tree)})"
    return title if how_made(tree) and widest([title], TEXT_SIZE) <= length else "Height"


def height_ticks(shape: Skeleton, side: Side, length: float) -> tuple[FloatArray, list[str]]:
    """As many round heights as can be read along `length` inches of this side."""
    ticks, names = round_ticks(shape.floor, shape.ceiling, min(int(length / 0.3), 7))
    step = 1.3 * (widest(names, NOTE_SIZE) if is_horizontal(side) else line_height(NOTE_SIZE))
    stride = 1 + int(step / length * (shape.ceiling - shape.floor) / (ticks[1] - ticks[0]))
    return ticks[::stride], names[::stride]


def height_axis_room(shape: Skeleton, side: Side, title: str | None) -> float:
    """The most inches that the axis takes, whatever its length."""
    names = [name for most in (2, 4, 7) for name in round_ticks(shape.floor, shape.ceiling, most)[1]]
    numbers = line_height(NOTE_SIZE) if is_horizontal(side) else widest(names, NOTE_SIZE)
    return (_TICK + 3 * _PAD) / 72 + numbers + len((title or "Height").split("\n")) * line_height(TEXT_SIZE)


def draw_height_axis(ax: Axes, side: Side, ticks: FloatArray, names: list[str], title: str) -> None:
    axis: Any = ax.xaxis if is_horizontal(side) else ax.yaxis
    axis.set_ticks_position(side)
    axis.set_tick_params(length=_TICK, pad=_PAD, width=0.6, labelsize=NOTE_SIZE, direction="out")
    axis.set_ticks(ticks, names, **LITERAL)
    axis.set_label_text(title, size=TEXT_SIZE, **LITERAL)
    axis.labelpad = 2 * _PAD
    ax.spines[side].set(visible=True, linewidth=0.6, bounds=(ticks[0], ticks[-1]))


def draw_cut_line(ax: Axes, points: FloatArray) -> None:
    ax.plot(*points.T, color="#555555", linewidth=0.7, linestyle=(0, (4, 3)), gid="cut", scalex=False, scaley=False)
