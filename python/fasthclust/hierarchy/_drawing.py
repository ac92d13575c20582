"""Draws a dendrogram that looks like SciPy's."""

from __future__ import annotations

from bisect import bisect_left
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FixedLocator

from fasthclust._input import FloatArray
from fasthclust.hierarchy._links import SPACING, Links

_OPPOSITE = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}


class Canvas:
    """Axes with the root towards `orientation`, and room for some tips and a range of heights."""

    def __init__(self, ax: Axes | None, orientation: str, tips: int, heights: FloatArray) -> None:
        self._ax = plt.gca() if ax is None else ax
        self._tip_side = _OPPOSITE[orientation]
        self._upright = orientation in ("top", "bottom")
        self._turn = 1 if self._upright else -1  # the step that puts (position, height) in the order (x, y)
        finite = heights[np.isfinite(heights)]
        low, high = 1.05 * finite.min(initial=0), 1.05 * finite.max(initial=0)
        self._extent = high - low or 1.0
        span = (low, low + self._extent)[:: 1 if orientation in ("top", "right") else -1]
        x_limits, y_limits = ((0, tips * SPACING), span)[:: self._turn]
        self._ax.set_xlim(x_limits)
        self._ax.set_ylim(y_limits)

    def draw_links(self, links: Links, colors: list[str], topmost: str) -> None:
        """One collection for each colour."""
        corners = np.stack((links.x, links.y)[:: self._turn], axis=-1)
        by_color: dict[str, list[int]] = {}
        for link, color in enumerate(colors):
            by_color.setdefault(color, []).append(link)
        for color in sorted(by_color, key=lambda color: color == topmost):
            self._ax.add_collection(LineCollection(list(corners[by_color[color]]), colors=[color]), autolim=False)

    def draw_marks(self, marks: FloatArray) -> None:
        width, height = (1.0, self._extent / 100)[:: self._turn]
        ellipses = EllipseCollection(
            width,
            height,
            0,
            units="xy",
            facecolors="k",
            alpha=0.5,
            offsets=marks[:, :: self._turn],
            offset_transform=self._ax.transData,
        )
        self._ax.add_collection(ellipses, autolim=False)

    def label_tips(self, labels: list[Any], size: float | None, rotation: Any) -> None:
        """Leaves it to matplotlib to make the ticks when they are needed, since that takes most of the time."""
        axis = self._ax.xaxis if self._upright else self._ax.yaxis
        texts = [str(label) for label in labels]
        axis.set_major_locator(FixedLocator(((np.arange(len(texts)) + 0.5) * SPACING).tolist()))
        axis.set_major_formatter(FixedFormatter(texts))
        if size is None:
            size = (12, 10, 8, 6, 5)[bisect_left((20, 30, 50, 85), len(texts))]
        if rotation is None:
            rotation = (0, 45, 90)[bisect_left((20, 40), len(texts))] if self._upright else 0
        near, far = self._tip_side, _OPPOSITE[self._tip_side]
        sides: dict[str, Any] = {near: False, far: False, f"label{near}": True, f"label{far}": False}
        axis.set_tick_params(labelsize=size, labelrotation=Text(rotation=rotation).get_rotation(), **sides)
        if any("$" in text for text in texts):
            for label in axis.get_ticklabels():
                label.set_parse_math(False)
