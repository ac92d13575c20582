"""One representative of each cluster."""

from __future__ import annotations

from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Metric, as_source
from fasthclust._input import Axis, annotation, chosen_matrix, join_variable, label_list
from fasthclust._input.kinds import is_pandas
from fasthclust._validation.groups import as_groups

# Means that differ by less than this share are tied, since the order of a sum decides so little.
_ROUNDING = 1e-12


def medoids(
    data: Any,
    clusters: Any,
    metric: Metric = None,
    *,
    of: Axis = "rows",
    scale: bool = False,
    unassigned: Any = None,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Any:
    """The member of each cluster that has the least mean distance to the others. Of tied ones, the first.

    From a table, no matrix of distances is stored.

    Parameters
    ----------
    data : Distances, condensed vector or table
    clusters : sequence, Series or dict
        Any values can name the clusters. An observation with a missing value is in none.
    unassigned : optional
        Another value that means no cluster, such as the 0 that `Tree.cut_dynamic` gives.
    metric, of, scale, label_column, layer, use_rep, threads, progress, **options
        As in `hclust`.

    Returns
    -------
    dict or Series
        For each cluster, the label of its medoid, or its index if there are no labels. It is a Series if the labels
        came from pandas.

    Examples
    --------
    >>> medoids([[0], [1], [3], [8], [9]], ["a", "a", "a", "b", "b"])
    {'a': 1, 'b': 3}
    """
    data = chosen_matrix(data, layer, use_rep)
    clusters = annotation(data, clusters, of, "clusters")
    reading = {"of": of, "scale": scale, "label_column": label_column, "options": options}
    source = as_source(data, metric, **reading, threads=threads, progress=progress)
    codes, names = as_groups(join_variable(clusters, source.labels, source.size, "clusters"), unassigned)
    with source as dissimilarities, Reporter(progress, "Medoids") as report:
        means = _core.means_within(dissimilarities, codes, len(names), thread_count(threads), report)
    least = np.full(len(names) + 1, np.inf)
    np.minimum.at(least, codes, means)
    best = np.flatnonzero((codes >= 0) & np.isclose(means, least[codes], rtol=_ROUNDING, atol=0))
    chosen = best[np.unique(codes[best], return_index=True)[1]]
    labels = label_list(source.labels, source.size)
    found = {name: labels[position] for name, position in zip(names.tolist(), chosen.tolist(), strict=True)}
    if not is_pandas(source.labels, "Index"):
        return found
    import pandas

    return pandas.Series(found, name="medoid").rename_axis("cluster")
