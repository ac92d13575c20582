"""`scale_free_fit` and `modules`: the choice of the power, and the tree of genes above its modules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from fasthclust._analysis.network import GOOD_FIT
from fasthclust.plot._dendrogram import dendrogram
from fasthclust.plot._model.palettes import INK, MISSING, UNASSIGNED, cluster_colors
from fasthclust.plot._print.chart import TicksInView, label_axes
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.text import LITERAL

if TYPE_CHECKING:
    from fasthclust._analysis.modules import Modules
    from fasthclust._analysis.network import ScaleFreeFit


def scale_free_fit(result: ScaleFreeFit, *, title: str | None = None) -> Figure:
    """Draw the scale-free fit and the mean connectivity against the power. A band marks the least good power.

    Parameters
    ----------
    result : ScaleFreeFit
        From ``fasthclust.scale_free_fit``, or the ``fit`` of ``fasthclust.modules``.
    title : str, optional
        By default, the answer.
    """
    import matplotlib.pyplot as plt

    if result is None:
        raise ValueError("Modules at a given power have no fit. Get one from fasthclust.scale_free_fit.")
    figure, axes = plt.subplots(1, 2, figsize=(6.4, 2.8), dpi=150, layout="none")
    figure.subplots_adjust(0.01, 0.02, 0.99, 0.86, wspace=0.03)
    powers = result.table["power"]
    curves = {"Scale-free fit, signed R²": result.signed_r2, "Mean connectivity": result.table["mean_connectivity"]}
    for ax, (label, values) in zip(axes, curves.items(), strict=True):
        panel = Panel(ax)
        label_axes(panel, "Power", label)
        ax.plot(powers, values, color=INK, marker="o", ms=3, lw=0.9)
        if result.power is not None:
            ax.axvspan(result.power - 0.4, result.power + 0.4, color=MISSING, alpha=0.35, lw=0)
        ax.set_xlim(0.5, powers[-1] + 0.5)
        ax.xaxis.set_major_locator(TicksInView(12, integer=True))
        panel.finish(0, 0)
    axes[0].axhline(GOOD_FIT, color=UNASSIGNED, lw=0.8, ls="--")
    axes[0].set_ylim(top=1.03)
    axes[1].set_yscale("log")
    axes[1].minorticks_off()
    figure.suptitle(result.answer if title is None else title, size=panel.fonts.title, **LITERAL)
    return figure


def modules(result: Modules, **options: Any) -> Axes:
    """Draw the tree of genes, and beneath it their modules in colour, before and after merging. Grey is unassigned.

    Parameters
    ----------
    result : Modules
        From ``fasthclust.modules``.
    **options
        Any arguments of `dendrogram`.

    Examples
    --------
    >>> import numpy as np, fasthclust as fh
    >>> rng = np.random.default_rng(0)
    >>> genes = np.repeat(rng.normal(size=(2, 30)), 40, axis=0) + 0.5 * rng.normal(size=(80, 30))
    >>> fh.plot.modules(fh.modules(genes, power=6)).get_title()
    '2 modules at power 6'
    """
    merged, unmerged = np.asarray(result.labels), np.asarray(result.unmerged)
    colors = [UNASSIGNED, *map(tuple, cluster_colors(int(unmerged.max())))]
    strips, palettes = {"module": merged}, {"module": dict(enumerate(colors))}
    if unmerged.max() > merged.max():
        strips = {"before merging": unmerged, **strips}
        palettes["before merging"] = {part: colors[color] for part, color in _colors_of_parts(unmerged, merged).items()}
    defaults: dict[str, Any] = {
        "annotations": strips,
        "palettes": palettes,
        "labels": False,
        "hang": 0.03,
        "height_label": "1 - topological overlap",
        "title": result.answer,
    }
    if not {"ax", "figure", "figure_size", "orientation"}.intersection(options):
        defaults["size"] = 7, 2.6
    return dendrogram(result.tree, **defaults | options)


def _colors_of_parts(parts: NDArray[np.int64], wholes: NDArray[np.int64]) -> dict[int, int]:
    """The first and largest part of each whole has the whole's colour, and each other part a colour of its own."""
    numbers, members = np.unique(parts, return_index=True)
    is_first = np.isin(np.arange(len(numbers)), np.unique(wholes[members], return_index=True)[1])
    colors = np.where(is_first, wholes[members], wholes.max() + np.cumsum(~is_first))
    return dict(zip(numbers.tolist(), colors.tolist(), strict=True))
