"""A row of small charts over the number of clusters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from fasthclust.plot._model.palettes import INK
from fasthclust.plot._print.chart import TicksInView, label_axes
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.text import LITERAL


def panels_over_k(
    labels: Sequence[str], ks: NDArray[Any], title: str, other_x: Mapping[int, str] | None = None
) -> tuple[Figure, list[Axes]]:
    """Axes with these y labels. `other_x` names the x axis of those that show something other than k."""
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, len(labels), figsize=(2.7 * len(labels), 2.8), dpi=150, layout="none")
    figure.subplots_adjust(0.01, 0.02, 0.99, 0.86, wspace=0.03)
    for position, (ax, label) in enumerate(zip(axes, labels, strict=True)):
        panel, other = Panel(ax), (other_x or {}).get(position)
        label_axes(panel, other or "Number of clusters", label)
        if other is None:
            ax.set_xlim(ks[0] - 0.5, ks[-1] + 0.5)
            ax.xaxis.set_major_locator(TicksInView(10, integer=True, min_n_ticks=1))
        panel.finish(0, 0)
    figure.suptitle(title, size=panel.fonts.title, **LITERAL)
    return figure, list(axes)


def draw_curve(
    ax: Axes, ks: NDArray[Any], values: NDArray[Any], errors: NDArray[Any] | None = None, **style: Any
) -> None:
    defaults: dict[str, Any] = {"color": INK, "marker": "o", "ms": 3, "lw": 0.9, "capsize": 2}
    ax.errorbar(ks, values, errors, **defaults | style)
