"""Silhouette widths, and the mean distances to clusters that they come from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Metric, Source, as_source
from fasthclust._input import (
    Axis,
    FloatArray,
    Labels,
    Variable,
    annotation,
    chosen_matrix,
    join_variable,
    join_variables,
    per_observation,
)
from fasthclust._input.kinds import is_frame, is_pandas
from fasthclust._validation.groups import as_groups, common_subclusters

_SERIES_NAMES = ("width", "neighbor", "cluster")


@dataclass(frozen=True, eq=False)
class Silhouette:
    """The result of `silhouette`. With several clusterings, each attribute has a column, or an entry, for each.

    Attributes
    ----------
    widths : ndarray, Series or DataFrame
        From -1 to 1: near 1 deep inside a cluster, and negative for an observation that is closer to another.
    neighbors : ndarray, Series or DataFrame
        The nearest other cluster, by mean distance.
    clusters : ndarray, Series or DataFrame
        The clusters, in the order of the observations.
    mean : float, ndarray or Series
        The mean width of the observations that have a cluster.
    labels : sequence or None
    """

    widths: Any
    neighbors: Any
    clusters: Any
    mean: Any
    labels: Labels


class Separation(NamedTuple):
    """Clusterings by observations: the mean distances to the rest of its cluster and to the nearest other."""

    within: FloatArray
    between: FloatArray
    neighbor: NDArray[np.int32]


def silhouette(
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
) -> Silhouette:
    """How much closer each observation is to its own cluster than to the nearest other.

    The width is (b - a) / max(a, b), where a is the mean distance to the rest of its cluster and b is the least mean
    distance to another cluster. It is 0 for an observation alone in its cluster. From observations, the distances
    are never stored, so memory grows linearly.

    Parameters
    ----------
    data : Distances, condensed array or table
    clusters : sequence, Series or dict; or a matrix or data frame with a column for each clustering
        Any values can name the clusters. An observation with a missing value counts towards no cluster, and has a
        neighbour but no width. Several clusterings, such as ``tree.cut(k=range(2, 11))``, share one pass over the
        distances; one of them that has a single cluster gets NaN.
    unassigned : optional
        Another value that means no cluster, such as the 0 that ``cutree(min_size=...)`` gives.
    metric, of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    References
    ----------
    Rousseeuw (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster analysis.
    Journal of Computational and Applied Mathematics 20:53.

    Examples
    --------
    >>> result = silhouette([[0], [1], [5], [7], [9]], ["a", "a", "b", "c", "c"])
    >>> result.widths
    array([0.8 , 0.75, 0.  , 0.  , 0.5 ])
    >>> result.neighbors.tolist()
    ['b', 'b', 'c', 'b', 'b']
    """
    data = chosen_matrix(data, layer, use_rep)
    clusters = annotation(data, clusters, of, "clusters")
    source = as_source(data, metric, of=of, scale=scale, label_column=label_column, threads=threads, progress=progress)
    variables, several = _join_clusterings(clusters, source.labels, source.size)
    partitions = [as_groups(variable, unassigned) for variable in variables]
    if all(len(groups.names) < 2 for groups in partitions):
        raise ValueError("A silhouette compares clusters, so it needs at least two. Cut the tree at a larger k.")
    codes = np.array([groups.codes for groups in partitions])
    widths, neighbor = silhouette_widths(source, codes, threads, progress)
    neighbors = [groups.name_each(nearest) for groups, nearest in zip(partitions, neighbor, strict=True)]
    joined = [groups.name_each(groups.codes) for groups in partitions]
    means = np.array(
        [row[own >= 0].mean() if own.max() >= 0 else np.nan for row, own in zip(widths, codes, strict=True)]
    )
    results, labels = (widths, neighbors, joined), source.labels
    if not several:
        widths, neighbors, joined = map(per_observation, [x[0] for x in results], [labels] * 3, _SERIES_NAMES)
        return Silhouette(widths, neighbors, joined, float(means[0]), labels)
    names = [variable.name for variable in variables]
    widths, neighbors, joined = (per_observation(_side_by_side(x), labels, names) for x in results)
    return Silhouette(
        widths, neighbors, joined, per_observation(means, getattr(widths, "columns", None), "mean"), labels
    )


def _side_by_side(columns: Sequence[NDArray[Any]] | FloatArray) -> NDArray[Any]:
    return np.array(columns, dtype=None if len({column.dtype for column in columns}) == 1 else object).T


def _join_clusterings(clusters: Any, labels: Labels, count: int) -> tuple[list[Variable], bool]:
    """The clusterings, and whether they came as columns."""
    if isinstance(clusters, np.ndarray) and clusters.ndim == 2:
        clusters = dict(enumerate(clusters.T))
    is_table = is_frame(clusters) and not is_pandas(clusters, "Series")
    if is_table or (isinstance(clusters, Mapping) and all(np.ndim(value) for value in clusters.values())):
        return join_variables(clusters, labels, count, "clusters"), True
    return [join_variable(clusters, labels, count, "clusters")], False


def silhouette_widths(
    source: Source, codes: NDArray[Any], threads: int | None, progress: Progress
) -> tuple[FloatArray, NDArray[np.int32]]:
    """The widths and the neighbours for each row of cluster codes."""
    within, between, neighbor = separate(source, codes, threads, progress)
    alone = np.array([np.bincount(own + 1)[own + 1] == 1 for own in codes])
    with np.errstate(invalid="ignore"):
        widths = (between - within) / np.maximum(within, between)
    widths[alone | (within == between)] = 0
    widths[(codes < 0) | (neighbor < 0)] = np.nan
    return widths, neighbor


def separate(source: Source, codes: NDArray[Any], threads: int | None, progress: Progress = False) -> Separation:
    """One pass over the distances for all the rows of `codes`, in which -1 is no cluster."""
    subclusters, clusters = common_subclusters(codes)
    with Reporter(progress, "Silhouette") as report, source:
        return Separation(*_core.separation(source.native, subclusters, clusters, thread_count(threads), report))
