"""`consensus` and `consensus_matrix`: the curves over k, and the matrix for one k."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from fasthclust.plot._heatmap import heatmap
from fasthclust.plot._model.palettes import MISSING, UNASSIGNED, cluster_colors
from fasthclust.plot._print.curves import draw_curve, panels_over_k
from fasthclust.plot._results import Heatmap

if TYPE_CHECKING:
    from fasthclust._validation.consensus import Consensus

_LABELS = ("Share of pairs", "Relative rise of the area", "PAC")
_MOST_IN_KEY = 20


def consensus(result: Consensus, *, null: bool = True, title: str | None = None) -> Figure:
    """Draw the CDF of the consensus for each k, the delta area, and PAC beside that of null data.

    The points of the delta area have the colours of their curves.

    Parameters
    ----------
    result : Consensus
        From ``fasthclust.consensus``.
    null : bool
        Run the test against single clouds, if it has not run yet, and draw their mean PAC and its standard deviation.
        A band marks the k that the test picks.
    title : str, optional
        By default, the test's answer.

    Examples
    --------
    >>> import numpy as np, fasthclust as fh
    >>> noise = np.random.default_rng(0).normal(size=(30, 5))
    >>> fh.plot.consensus(fh.consensus(noise, max_k=4)).get_suptitle()
    'No more stable than one cloud'
    """
    answer = "Consensus, not tested against null data"
    if null:
        answer = (
            "No more stable than one cloud" if result.k == 1 else f"{result.k} clusters, more stable than one cloud"
        )
    ks = result.table["k"]
    figure, (cdf, delta, pac) = panels_over_k(_LABELS, ks, answer if title is None else title, {0: "Consensus"})
    colors = cluster_colors(len(ks))
    for k, color in zip(ks, colors, strict=True):
        curve = result.cdf(k)
        cdf.step(curve["consensus"], curve["share"], where="post", color=color, lw=1, label=str(k))
    cdf.set(xlim=(0, 1.01), ylim=(0, 1.02))
    size = cdf.get_yticklabels()[0].get_fontsize()
    if len(ks) <= _MOST_IN_KEY:
        tight: dict[str, Any] = {"handlelength": 1, "handletextpad": 0.4, "columnspacing": 0.8, "labelspacing": 0.2}
        cdf.legend(title="k", loc="lower right", ncols=5, frameon=False, fontsize=size, title_fontsize=size, **tight)
    draw_curve(delta, ks, result.table["delta_area"], marker="")
    delta.scatter(ks, result.table["delta_area"], 30, colors, zorder=3)
    draw_curve(pac, ks, result.table["pac"], label="data")
    if null:
        draw_curve(pac, ks, result.null["null_pac"], result.null["null_sd"], color=UNASSIGNED, label="one cloud")
        pac.legend(frameon=False, fontsize=size)
        if result.k > 1:
            pac.axvspan(result.k - 0.3, result.k + 0.3, color=MISSING, alpha=0.35, lw=0)
    return figure


def consensus_matrix(result: Consensus, k: int, **options: Any) -> Heatmap:
    """Draw the consensus matrix for k clusters, in the order of its tree, whose branches are coloured by cluster.

    Parameters
    ----------
    result : Consensus
    k : int
    **options
        Any arguments of `heatmap`, such as `col_annotations`.

    Examples
    --------
    >>> import numpy as np, fasthclust as fh
    >>> found = fh.consensus(np.random.default_rng(0).normal(size=(12, 5)), max_k=3)
    >>> fh.plot.consensus_matrix(found, 2).data.shape
    (12, 12)
    """
    tree = result.tree(k)
    defaults: dict[str, Any] = {"row_tree": tree, "col_tree": tree, "row_k": k, "col_k": k, "title": f"k = {k}"}
    defaults |= {"cmap": "Blues", "limits": (0, 1), "value_label": "consensus" if options.get("legend", True) else None}
    return heatmap(result.matrix(k), **defaults | options)
