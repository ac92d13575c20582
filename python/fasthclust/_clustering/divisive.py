"""Divisive clustering."""

from __future__ import annotations

from typing import Any

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Metric, as_source
from fasthclust._distances.stored import stored_distances
from fasthclust._input import Axis, chosen_matrix
from fasthclust._tree import Tree

# Each distance is read a few times. Beyond these sizes it is as quick to compute again, or too large to keep.
_FEW_FEATURES = 24
_MOST_STORED = 20_000


def diana(
    data: Any,
    metric: Metric = None,
    *,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Tree:
    """Cluster from the top down, with the merges, heights and leaf order of R's ``cluster::diana``.

    A cluster's most remote member starts a splinter group, which the others join one by one while they are closer
    to it, on average, than to the rest. The height of a split is the diameter of its cluster.

    Parameters
    ----------
    data : Distances, condensed array or table
    metric, of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    References
    ----------
    Kaufman and Rousseeuw (1990). Finding Groups in Data, chapter 6. Wiley.

    Examples
    --------
    >>> tree = diana([[1], [2], [10], [4]])
    >>> tree.merge.tolist(), tree.height.tolist()
    ([[-1, -2], [1, -4], [2, -3]], [1.0, 3.0, 9.0])
    """
    data = chosen_matrix(data, layer, use_rep)
    source = as_source(data, metric, of=of, scale=scale, label_column=label_column, threads=threads, progress=progress)
    if source.table and source.table.values.shape[1] > _FEW_FEATURES and source.size <= _MOST_STORED:
        source = as_source(stored_distances(source, threads, False))
    with source, Reporter(progress, "Dividing") as report:
        Z, order = _core.divide(source.native, thread_count(threads), report)
    return Tree(Tree(Z).rotate(order).Z, source.labels, "diana", source.metric, source.options)
