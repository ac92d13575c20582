"""Ordinary x and y axes in the style of the other figures."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.ticker import MaxNLocator

from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.text import LITERAL


class TicksInView(MaxNLocator):
    """Round numbers, without those just beyond the limits."""

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        slack = 1e-9 * abs(vmax - vmin)
        low, high = sorted((vmin, vmax))
        return [tick for tick in super().tick_values(vmin, vmax) if low - slack <= tick <= high + slack]


def label_axes(panel: Panel, x: str, y: str | None) -> None:
    """Names the axes, and keeps room for the names and the numbers."""
    fonts = panel.fonts
    panel.ax.spines[["top", "right"]].set_visible(False)
    panel.ax.spines[:].set_linewidth(0.6)
    panel.ax.tick_params(labelsize=fonts.note, length=2.5, width=0.6, pad=2)
    panel.ax.ticklabel_format(scilimits=(-2, 4), useOffset=False)
    panel.ax.set_xlabel(x, size=fonts.text, **LITERAL)
    panel.reserve("bottom", 0.4 * fonts.unit)
    panel.reserve("right", 0.1)
    panel.reserve("left", 0.1 if y is None else 0.62 * fonts.unit)
    if y is not None:
        panel.ax.set_ylabel(y, size=fonts.text, **LITERAL)
    for axis in (panel.ax.xaxis, panel.ax.yaxis):
        axis.set_major_locator(TicksInView(7, steps=[1, 2, 5, 10]))
        axis.get_offset_text().set_fontsize(fonts.note)
