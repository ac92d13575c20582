"""Agglomerative clustering by R's conventions."""

from __future__ import annotations

from typing import Any

from fasthclust._clustering.connectivity import along_edges
from fasthclust._clustering.linkage import agglomerate
from fasthclust._clustering.methods import r_method
from fasthclust._control import Progress
from fasthclust._distances import Metric, as_source
from fasthclust._engines import check_engine
from fasthclust._input import Axis, annotation, chosen_matrix, join_numbers
from fasthclust._tree import Tree


def hclust(
    data: Any,
    method: str = "complete",
    metric: Metric = None,
    *,
    of: Axis = "rows",
    scale: bool = False,
    members: Any = None,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    connectivity: Any = None,
    absent: float | None = None,
    engine: Any = None,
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
    metric : str or callable, optional
        Any metric of `dist`, or ``"precomputed"`` for a square matrix of dissimilarities. The default is Euclidean,
        but refuses a table that looks like such a matrix.
    of, scale, label_column, layer, use_rep
        As for `dist`.
    members : sequence, Series or dict, optional
        The size of the cluster that each observation stands for, to resume clustering from the middle of a tree.
    connectivity, absent, engine
        As for `linkage`.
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
    data = chosen_matrix(data, layer, use_rep)
    members = annotation(data, members, of, "members")
    chosen = r_method(method)
    check_engine(engine, connectivity)
    source = as_source(
        data,
        metric,
        of=of,
        scale=scale,
        label_column=label_column,
        method=chosen.name,
        options={**options, "absent": absent},
        threads=threads,
        progress=progress,
    )
    if members is not None:
        members = join_numbers(members, source.labels, source.size, "members")
        if members.min() <= 0:
            raise ValueError("members are the sizes of clusters, and must be positive.")
    core_method = chosen.on_observations if source.table else chosen.on_dissimilarities
    if connectivity is None:
        Z = agglomerate(
            source, core_method, r_ties=True, members=members, engine=engine, threads=threads, progress=progress
        )
    elif members is not None:
        raise ValueError("members= cannot go with connectivity=.")
    else:
        Z = along_edges(source, core_method, connectivity, threads=threads, progress=progress).Z
    return Tree(Z, source.labels, chosen.name, source.metric, source.options)
