"""`bootstrap`: branch support on the dendrogram."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from fasthclust.plot._dendrogram import dendrogram

if TYPE_CHECKING:
    from fasthclust._validation.support import BranchSupport


def bootstrap(
    result: BranchSupport, *, level: float | None = None, min_bp: float | None = None, **options: Any
) -> Axes:
    """Draw a tree with "AU/BP" in percent on each branch, and its largest supported clusters in colour.

    Parameters
    ----------
    result : BranchSupport
        From ``fasthclust.bootstrap``.
    level, min_bp : float, optional
        The AU and the BP from which a cluster is coloured: 0.95 and 0.5 by default, as in `BranchSupport.clusters`.
    **options
        Any arguments of `dendrogram`. Where texts would overlap, that of the larger branch is written.

    Examples
    --------
    >>> import numpy as np, fasthclust as fh
    >>> x = np.random.default_rng(0).normal(size=(5, 50))
    >>> fh.plot.bootstrap(fh.bootstrap(x, replicates=50)).get_title()
    'AU/BP (%), coloured where AU ≥ 95 and BP ≥ 50'
    """
    pairs = zip(result.au[:-1], result.bp[:-1], strict=True)
    defaults: dict[str, Any] = {
        "node_text": {row: f"{100 * au:.0f}/{100 * bp:.0f}" for row, (au, bp) in enumerate(pairs)}
    }
    defaults["title"] = "AU/BP (%)"
    if not {"k", "h", "clusters"}.intersection(options):
        level, min_bp = 0.95 if level is None else level, 0.5 if min_bp is None else min_bp
        defaults["clusters"] = [number or None for number in result.clusters(level, min_bp=min_bp).tolist()]
        defaults["title"] += f", coloured where AU ≥ {100 * level:g} and BP ≥ {100 * min_bp:g}"
    elif level is not None or min_bp is not None:
        raise ValueError("Colour the branches either by level and min_bp, or by one of k, h and clusters.")
    if not {"ax", "figure", "figure_size", "orientation"}.intersection(options):
        defaults["size"] = min(max(0.26 * len(result.tree), 3), 16), 3.5
    return dendrogram(result.tree, **defaults | options)
