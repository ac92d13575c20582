"""The titles of a heatmap's slices."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from fasthclust._input import FloatArray
from fasthclust.plot._model.arrangement import Arrangement, Title
from fasthclust.plot._model.palettes import UNASSIGNED
from fasthclust.plot._print.branches import straight
from fasthclust.plot._print.placement import Side, is_horizontal
from fasthclust.plot._print.text import LITERAL, line_height, shortened, spread, text_widths


class SliceTitles(NamedTuple):
    """Texts at some `shares` of the axis, which run `along` it or across it, and together are so thick.

    If some had to move off their slices, a `leader` of that many inches ties each to the middle of its own.
    """

    titles: list[Title]
    texts: list[str]
    shares: FloatArray
    along: bool
    thickness: float
    size: float
    weight: str
    middles: FloatArray
    leader: float


def fit_titles(
    arrangement: Arrangement, side: Side, positions: FloatArray, length: float, size: float, most: float
) -> SliceTitles | None:
    """Titles run along the axis if each can stay by its slice. Otherwise they stand across, in at `most` inches."""
    titles, bounds, line = arrangement.titles, arrangement.block_bounds, line_height(size)
    if not titles:
        return None
    starts, stops = (
        length * ends / (positions[-1] + 1) for ends in (positions[bounds[:-1]], positions[bounds[1:] - 1] + 1)
    )
    middles = (starts + stops) / 2
    is_short = all(len(title.parts) == 1 and len(title.parts[0]) <= 2 for title in titles)
    weight = "bold" if is_short else "normal"

    def placed(texts: list[str], places: FloatArray, along: bool, thickness: float) -> SliceTitles:
        leader = line * bool((np.abs(places - middles) > np.maximum(stops - starts, line / 2) / 2).any())
        return SliceTitles(
            titles, texts, places / length, along, thickness + leader, size, weight, middles / length, leader
        )

    if is_horizontal(side) or not is_short:
        widths = np.array([text_widths(title.parts, size, weight).max() for title in titles])
        widths += (0.25 if is_short else 0.6) * line
        places = spread(middles, widths, 0, length)
        reach = np.maximum((stops - starts) / 2, widths.max())
        if widths.sum() <= length and (np.abs(places - middles) <= reach).all():
            return placed(["\n".join(title.parts) for title in titles], places, True, line * len(titles[0].parts))
    if line * len(titles) > length:
        return None
    texts = shortened([", ".join(title.parts) for title in titles], size, most)
    return placed(texts, spread(middles, line, 0, length), False, float(text_widths(texts, size, weight).max()))


def draw_titles(band: Axes, side: Side, titles: SliceTitles, positions: FloatArray) -> None:
    horizontal = is_horizontal(side)
    places, middles = (shares * (positions[-1] + 1) - 0.5 for shares in (titles.shares, titles.middles))
    style: dict[str, Any] = {"rotation": 90 * (horizontal != titles.along), "rotation_mode": "anchor"}
    if titles.along:
        style |= {"ha": "center", "va": "bottom"}
    else:
        style |= {"ha": "left" if horizontal else "right", "va": "center_baseline"}
    steps = np.tile([0, 0.2, 0.65, 0.85, 1], (len(places), 1)) * titles.leader / titles.thickness
    paths = straight(side)(np.c_[middles, middles, places, places, places], steps if horizontal else 1 - steps)
    if titles.leader:
        band.add_collection(LineCollection(list(paths[:, :-1]), colors=UNASSIGNED, linewidths=0.5), autolim=False)
    for title, text, (x, y) in zip(titles.titles, titles.texts, paths[:, -1], strict=True):
        band.text(x, y, text, size=titles.size, weight=titles.weight, color=title.color, **style, **LITERAL)
