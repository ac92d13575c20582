"""`choose_k`: three curves over the number of clusters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from fasthclust.plot._model.palettes import INK, MISSING, UNASSIGNED
from fasthclust.plot._print.chart import TicksInView, label_axes
from fasthclust.plot._print.panel import Panel
from fasthclust.plot._print.text import LITERAL

if TYPE_CHECKING:
    from fasthclust._validation.choice import KChoice

_CURVES = {"silhouette": "Mean silhouette width", "gap": "Gap statistic", "strength": "Prediction strength"}


def choose_k(result: KChoice, *, title: str | None = None) -> Figure:
    """Draw the three criteria with their standard errors. A ring marks each one's vote, and a band the answer.

    Parameters
    ----------
    result : KChoice
        From ``fasthclust.choose_k``.
    title : str, optional
        By default, the answer.

    Examples
    --------
    >>> import numpy as np, fasthclust as fh
    >>> noise = np.random.default_rng(0).normal(size=(40, 2))
    >>> fh.plot.choose_k(fh.choose_k(noise, max_k=4, replicates=10)).get_suptitle()
    'One cluster'
    """
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, len(_CURVES), figsize=(8.4, 2.8), dpi=150, layout="none")
    figure.subplots_adjust(0.01, 0.02, 0.99, 0.86, wspace=0.03)
    table = result.table
    for ax, (name, label) in zip(axes, _CURVES.items(), strict=True):
        panel = Panel(ax)
        label_axes(panel, "Number of clusters", label)
        ax.axvspan(result.k - 0.3, result.k + 0.3, color=MISSING, alpha=0.35, lw=0)
        ax.errorbar(table["k"], table[name], table.get(f"{name}_se"), color=INK, marker="o", ms=3, lw=0.9, capsize=2)
        vote = result.votes[name]
        ax.plot(vote, table[name][vote - 1], "o", ms=10, mfc="none", mec="#d55e00", mew=1.3, clip_on=False)
        ax.set_xlim(0.5, table["k"][-1] + 0.5)
        ax.xaxis.set_major_locator(TicksInView(12, integer=True))
        panel.finish(0, 0)
    axes[-1].axhline(result.strength.cutoff, color=UNASSIGNED, lw=0.8, ls="--")
    axes[-1].set_ylim(0, 1.06)
    figure.suptitle(result.answer if title is None else title, size=panel.fonts.title, **LITERAL)
    return figure
