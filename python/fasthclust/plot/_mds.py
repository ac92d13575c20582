"""`mds`: observations on two principal coordinates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from fasthclust.plot._model.colors import Palette, color_variable
from fasthclust.plot._model.cuts import refuse_idle_palettes
from fasthclust.plot._model.palettes import INK
from fasthclust.plot._print.chart import label_axes
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.setup import FigureSize, LegendPlace, Size, read_setup

if TYPE_CHECKING:
    from fasthclust._analysis.scaling import Coordinates


def mds(
    result: Coordinates,
    *,
    color_by: Any = None,
    components: tuple[int, int] = (1, 2),
    title: str | None = None,
    legend: LegendPlace = True,
    palette: Palette = None,
    size: Size = None,
    figure_size: FigureSize = None,
    font_size: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw two principal coordinates on equal scales.

    Parameters
    ----------
    result : Coordinates
        From ``fasthclust.mds``, or the `coordinates` of a batch screen.
    color_by : Series, dict or sequence, optional
        A categorical, continuous or date variable, joined as in `dendrogram`.
    components : (int, int)
        The axes to draw, counted from 1.
    title, legend, palette, size, figure_size, font_size, ax
        As in `dendrogram`.

    Examples
    --------
    >>> import fasthclust as fh
    >>> ax = fh.plot.mds(fh.mds([[0, 0], [4, 0], [0, 2], [4, 2]]), color_by=["a", "b", "a", "b"])
    >>> ax.get_xlabel()
    'PC1 (80%)'
    """
    points = np.asarray(result.points)
    count, available = points.shape
    if len(components) != 2 or not all(number in range(1, available + 1) for number in components):
        raise ValueError(
            f"components must be two of the axes 1 to {available} that the result has, not {components!r}."
        )
    coloring = None if color_by is None else color_variable(color_by, result.labels, count, "color_by", palette)
    refuse_idle_palettes(color_by, palette, False, None)
    setup = read_setup(size, figure_size, font_size, legend, ax)
    width, height = setup.size
    panel = Panel(setup, [coloring.key] if coloring else [], title)
    x_name, y_name = (f"PC{number} ({result.explained[number - 1]:.0%})" for number in components)
    label_axes(panel, x_name, y_name)
    # In input order, the last group would hide the others.
    order = np.random.default_rng(0).permutation(count)
    x, y = (points[order, number - 1] for number in components)
    area = float(np.clip(4000 / count, 1, 30))
    colors = INK if coloring is None else coloring.colors[order]
    panel.ax.scatter(x, y, area, colors, edgecolors="white", linewidths=0.4 * (area > 10), rasterized=count > 5000)
    panel.ax.set_aspect("equal", adjustable="datalim")
    panel.finish(width or 3.6, height or 3.2)
    return panel.ax
