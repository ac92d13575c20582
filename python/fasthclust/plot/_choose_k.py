"""`choose_k`: four curves over the number of clusters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from fasthclust.plot._model.palettes import MISSING, UNASSIGNED
from fasthclust.plot._print.curves import draw_curve, panels_over_k

if TYPE_CHECKING:
    from fasthclust._validation.choice import KChoice

_CURVES = {
    "silhouette": "Mean silhouette width",
    "gap": "Gap statistic",
    "strength": "Prediction strength",
    "separation": "Least separation",
}


def choose_k(result: KChoice, *, title: str | None = None) -> Figure:
    """Draw the four criteria with their standard errors. A ring marks each one's vote, and a band each candidate.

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
    table = result.table
    figure, axes = panels_over_k(list(_CURVES.values()), table["k"], result.answer if title is None else title)
    for ax, name in zip(axes, _CURVES, strict=True):
        for k in result.candidates:
            ax.axvspan(k - 0.3, k + 0.3, color=MISSING, alpha=0.35, lw=0)
        draw_curve(ax, table["k"], table[name], table.get(f"{name}_se"))
        vote = result.votes[name]
        ax.plot(vote, table[name][vote - 1], "o", ms=10, mfc="none", mec="#d55e00", mew=1.3, clip_on=False)
    for ax, threshold in zip(axes[2:], (result.strength.cutoff, 0), strict=True):
        ax.axhline(threshold, color=UNASSIGNED, lw=0.8, ls="--")
    axes[2].set_ylim(0, 1.06)
    return figure
