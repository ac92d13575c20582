"""Agglomerative clustering by R's conventions."""

from __future__ import annotations

from typing import Any

from fasthclust._clustering.linkage import agglomerate, check_method
from fasthclust._control import Progress
from fasthclust._distances import UNNAMED, Metric, as_source, completed, r_spelling
from fasthclust._input import Axis, join_numbers
from fasthclust._tree import Tree

# The core's name for each method: on dissimilarities, and on observations.
_METHODS = {
    "single": ("single", "single"),
    "complete": ("complete", "complete"),
    "average": ("average", "average"),
    "mcquitty": ("weighted", "weighted"),
    "weighted": ("weighted", "weighted"),
    "ward.D": ("ward.D", "ward.D"),
    "ward.D2": ("ward", "ward"),
    "centroid": ("centroid.D", "centroid"),
    "median": ("median.D", "median"),
}


def hclust(
    data: Any,
    method: str = "complete",
    metric: Metric = UNNAMED,
    *,
    of: Axis = "rows",
    scale: bool = False,
    members: Any = None,
    label_column: Any = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Tree:
    """Hierarchical clustering with the merges of R's ``hclust``, ties included.

    Parameters
    ----------
    data : Distances, condensed vector or table
        Dissimilarities, or a table as `dist` takes it, in which values may be missing.
    method : {"complete", "single", "average", "mcquitty", "ward.D", "ward.D2", "centroid", "median"}
        ``"ward.D2"`` is Ward's criterion, and SciPy's ``"ward"``; ``"weighted"`` is another name for
        ``"mcquitty"``. Centroid and median linkage update given dissimilarities as they are, like R. On a table
        they square the distances and take the roots of the heights, which gives the true geometric tree.
        As in R, the start of a name is enough.
    metric : str or callable
        Any metric of `dist`, or ``"precomputed"`` for a square matrix of dissimilarities. A table that looks like
        one is refused unless a metric is named.
    of, scale, label_column
        As for `dist`.
    members : sequence, Series or dict, optional
        The size of the cluster that each observation stands for, to resume clustering from the middle of a tree.
    threads, progress, **options
        As for `pdist`.

    Returns
    -------
    Tree

    References
    ----------
    F. Murtagh and P. Legendre (2014), Ward's hierarchical agglomerative clustering method: which algorithms
    implement Ward's criterion? Journal of Classification 31, 274-295.

    Examples
    --------
    >>> import fasthclust as fh
    >>> tree = fh.hclust([[0], [1], [5]])
    >>> tree.merge.tolist(), tree.height.tolist()
    ([[-1, -2], [-3, 1]], [1.0, 5.0])
    """
    if method == "ward":
        raise ValueError(
            'method="ward" means different things in R and in SciPy. Use "ward.D2" for Ward\'s criterion, which is '
            'SciPy\'s "ward", or "ward.D" for what R once called "ward", which does not square the distances.'
        )
    if isinstance(data, Tree):
        raise TypeError("This is a tree already. Pass distances or a table, or use cutree to get its clusters.")
    method, metric = completed(method, _METHODS), r_spelling(metric)
    check_method(method, tuple(_METHODS))
    source = as_source(
        data, metric, of=of, scale=scale, label_column=label_column, options=options, threads=threads, progress=progress
    )
    if members is not None:
        members = join_numbers(members, source.labels, source.size, "members")
        if members.min() <= 0:
            raise ValueError("members are the sizes of clusters, and must be positive.")
    core_method = _METHODS[method][source.table is not None]
    Z = agglomerate(source, core_method, r_ties=True, members=members, threads=threads, progress=progress)
    return Tree(Z, source.labels, method, source.metric, source.options)
