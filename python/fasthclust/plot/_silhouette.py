"""`silhouette`: a bar for each observation, cluster by cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from fasthclust._input import FloatArray, join_variable, label_list
from fasthclust.plot._model.colors import Palette, color_values
from fasthclust.plot._model.names import one_line
from fasthclust.plot._model.palettes import INK
from fasthclust.plot._print.chart import label_axes
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.setup import FigureSize, Size, read_setup
from fasthclust.plot._print.text import LITERAL, line_height, shortened, spread, widest

if TYPE_CHECKING:
    from fasthclust._validation.silhouettes import Silhouette

_MOST_LABELS = 60
_MOST_STEPS = 2000
_LABEL_ROOM = 2.5


def silhouette(
    result: Silhouette,
    *,
    title: str | None = None,
    palette: Palette = None,
    size: Size = None,
    figure_size: FigureSize = None,
    font_size: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the widths of one clustering in falling order within each cluster, with a line at their mean.

    Parameters
    ----------
    result : Silhouette
        From ``fasthclust.silhouette``.
    title, palette, size, figure_size, font_size, ax
        As in `dendrogram`.

    Examples
    --------
    >>> import fasthclust as fh
    >>> ax = fh.plot.silhouette(fh.silhouette([[0], [1], [7], [9]], [1, 1, 2, 2]))
    >>> ax.get_xlabel()
    'Silhouette width (mean 0.80)'
    """
    widths = np.asarray(result.widths)
    if widths.ndim != 1:
        raise ValueError("This result holds several clusterings. Compute the silhouette of the one to draw.")
    clusters = join_variable(np.asarray(result.clusters), None, len(widths), "clusters")
    coloring = color_values(clusters, {} if palette is None else palette)
    order = np.lexsort((-widths, coloring.codes))
    order = order[~np.isnan(widths[order])]
    blocks = np.split(order, np.flatnonzero(np.diff(coloring.codes[order])) + 1)
    gap = len(order) / max(50, 4 * len(blocks))
    starts = np.cumsum([0] + [len(block) + gap for block in blocks])

    setup = read_setup(size, figure_size, font_size, ax=ax)
    width, height = setup.size
    panel = Panel(setup, title=title)
    ax = panel.ax
    label_axes(panel, f"Silhouette width (mean {result.mean:.2f})", None)
    row = line_height(panel.fonts.note)
    rows = max(starts[-1] if len(order) <= _MOST_LABELS else 0, min(1.5 * len(blocks), _MOST_LABELS))
    height = (height or max(3.0, row * rows)) if panel.grows else panel.room(horizontal=False)
    for block, start in zip(blocks, starts, strict=False):
        values, edges = _steps(widths[block])
        ax.stairs(values, start + edges, orientation="horizontal", fill=True, color=coloring.colors[block[0]], lw=0)
    ax.axvline(0, color=INK, lw=0.5)
    ax.axvline(result.mean, color=INK, lw=0.8, ls="--")
    ax.set(xlim=(min(0, widths[order].min() - 0.03), 1), ylim=(starts[-1], -gap), yticks=[])
    ax.spines["left"].set_visible(False)

    step = row * (starts[-1] + gap) / height
    if result.labels is not None and step <= 1.1:
        labels = label_list(result.labels, len(widths))
        places = np.concatenate(
            [start + 0.5 + np.arange(len(block)) for block, start in zip(blocks, starts, strict=False)]
        )
        ax.set_yticks(places, _fit(panel, "left", [labels[i] for i in order]), **LITERAL)
        ax.tick_params(axis="y", length=0)
    if len(blocks) * step <= starts[-1]:
        names = shortened([one_line(clusters.values[block[0]]) for block in blocks], panel.fonts.note, _LABEL_ROOM / 2)
        notes = [f"{name}: n = {len(b):,}, mean {widths[b].mean():.2f}" for name, b in zip(names, blocks, strict=True)]
        places = spread((starts[:-1] + starts[1:] - gap) / 2, step, 0, starts[-1])
        for note, place in zip(_fit(panel, "right", notes), places, strict=True):
            ax.annotate(
                note,
                (1, place),
                (4, 0),
                ax.get_yaxis_transform(),
                "offset points",
                va="center",
                size=panel.fonts.note,
                **LITERAL,
            )
    panel.finish(width or 3.5, height)
    return ax


def _steps(widths: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Bar lengths and edges, averaged where there are more bars than could be seen."""
    edges = np.unique(np.linspace(0, len(widths), min(len(widths), _MOST_STEPS) + 1).round()).astype(int)
    return np.add.reduceat(widths, edges[:-1]) / np.diff(edges), edges.astype(float)


def _fit(panel: Panel, side: Any, labels: list[Any]) -> list[str]:
    texts = shortened([one_line(label) for label in labels], panel.fonts.note, _LABEL_ROOM)
    panel.reserve(side, widest(texts, panel.fonts.note) + 0.1)
    return texts
