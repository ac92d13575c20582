"""`significance`: the p-value of each tested split on the dendrogram."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from fasthclust.plot._dendrogram import dendrogram

if TYPE_CHECKING:
    from fasthclust._validation.significance import Significance

_LEAST_WRITTEN = 1e-6


def significance(result: Significance, **options: Any) -> Axes:
    """Draw a tree with the p-value of each tested split, and the clusters that the significant ones leave in colour.

    Parameters
    ----------
    result : Significance
        From ``fasthclust.significance``.
    **options
        Any arguments of `dendrogram`. Where texts would overlap, that of the larger branch is written.

    Examples
    --------
    >>> import numpy as np, fasthclust as fh
    >>> x = np.random.default_rng(0).normal(size=(20, 5))
    >>> fh.plot.significance(fh.significance(x)).get_title()
    'p-values; * family-wise error ≤ 0.05'
    """
    tested = zip(*(result.table[name].tolist() for name in ("merge", "p", "significant")), strict=True)
    defaults: dict[str, Any] = {
        "node_text": {
            row: (f"<{_LEAST_WRITTEN:.6f}" if p < _LEAST_WRITTEN else f"{p:.2g}") + "*" * is_real
            for row, p, is_real in tested
        },
        "title": f"p-values; * family-wise error ≤ {result.alpha:g}",
    }
    if result.k > 1 and not {"k", "h", "clusters"}.intersection(options):
        defaults["clusters"] = result.clusters().tolist()
    return dendrogram(result.tree, **defaults | options)
