"""Trees and cuts in the form that scikit-learn gives them."""

from __future__ import annotations

import heapq
import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._clustering.connectivity import along_edges
from fasthclust._clustering.linkage import agglomerate
from fasthclust._clustering.methods import GEOMETRIC_METHODS, check_method
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Metric, as_source, metric_name
from fasthclust._input import FloatArray, read_table_or_feature

# Under these metrics scikit-learn has a single linkage of its own, which orders the two nodes of a merge its own way.
_PRIM_METRICS = frozenset(
    {
        "braycurtis",
        "canberra",
        "chebyshev",
        "cityblock",
        "dice",
        "euclidean",
        "hamming",
        "haversine",
        "jaccard",
        "mahalanobis",
        "minkowski",
        "rogerstanimoto",
        "russellrao",
        "seuclidean",
        "sokalsneath",
    }
)


def merges(
    data: Any, method: str, metric: Metric, connectivity: Any, threads: int | None, progress: Progress
) -> tuple[FloatArray, int]:
    """The linkage matrix, with the nodes of each row in scikit-learn's order, and the number of components."""
    check_method(method)
    name = None if metric == "precomputed" else metric_name(metric)
    if method in GEOMETRIC_METHODS and name not in (None, "euclidean"):
        raise ValueError(f"linkage={method!r} needs Euclidean distances, not metric={metric!r}.")
    source = as_source(data, metric, like_r=False, threads=threads, progress=progress)
    if connectivity is not None:
        return along_edges(source, method, connectivity, like_sklearn=True, threads=threads, progress=progress)
    if method != "single" or name not in _PRIM_METRICS:
        return agglomerate(source, method, threads=threads, progress=progress), 1
    with source as native, Reporter(progress, "Clustering") as report:
        return _core.prim_ordered_linkage(native, thread_count(threads), report), 1


def warn_of_components(components: int) -> None:
    if components > 1:
        # It starts with scikit-learn's words, so that a filter for that warning catches this one.
        warnings.warn(
            f"the number of connected components of the connectivity matrix is {components} > 1. "
            "The closest pair of points of every two components was added as an edge.",
            stacklevel=4,
        )


def check_clusters(clusters: Any, count: int, what: str = "n_samples") -> None:
    if not (isinstance(clusters, Integral) and 1 <= int(clusters) <= count):
        raise ValueError(f"n_clusters must be a whole number from 1 to {what}={count}, not {clusters!r}.")


def cluster_labels(nodes: _core.Hierarchy, children: NDArray[np.intp], clusters: int) -> NDArray[np.intp]:
    """Each observation's cluster. `children` has all the merges of `nodes`, or only those within the clusters."""
    count = nodes.leaves
    if len(children) < count - 1:
        roots = np.setdiff1d(np.arange(count + len(children)), children)
    else:
        # scikit-learn numbers the clusters by their places in a max-heap of nodes, whose top it splits again and again.
        heap = [-(2 * count - 2)]
        for first, second in children[::-1][: clusters - 1].tolist():
            heapq.heappush(heap, -first)
            heapq.heapreplace(heap, -second)
        roots = -np.array(heap)
    from_left = np.argsort(nodes.begins()[roots])
    labels = np.empty(count, dtype=np.intp)
    labels[nodes.leaf_order()] = np.repeat(from_left, nodes.sizes()[roots[from_left]])
    return labels


def shown(children: NDArray[np.intp], made: int, method: str) -> NDArray[np.intp]:
    """The merges that scikit-learn shows of a tree that it stops early. Its single linkage makes them all anyway."""
    return children if method == "single" else children[:made]


def tree_fields(
    X: Any,
    method: str,
    metric: Metric,
    connectivity: Any,
    n_clusters: int | None,
    return_distance: bool,
    threads: int | None,
    progress: Progress,
) -> tuple[Any, ...]:
    """What scikit-learn's ``ward_tree`` and ``linkage_tree`` return."""
    numbers = read_table_or_feature(X)
    count = numbers.values.shape[0]
    if n_clusters is not None:
        check_clusters(n_clusters, count)
    Z, components = merges(numbers, method, metric, connectivity, threads, progress)
    warn_of_components(components)
    if n_clusters is not None and connectivity is None:
        warnings.warn(
            "Partial build of the tree is implemented only with connectivity. This is all of it.", stacklevel=3
        )
    children, parents = Z[:, :2].astype(np.intp), None
    if connectivity is not None:
        made = count - (n_clusters or 1)
        parents = np.arange(count + made, dtype=np.intp)
        parents[children[:made]] = parents[count:, np.newaxis]
        children = shown(children, made, method)
    fields = (children, components, count, parents)
    return (*fields, Z[: len(children), 2].copy()) if return_distance else fields


def ward_tree(
    X: Any,
    *,
    connectivity: Any = None,
    n_clusters: int | None = None,
    return_distance: bool = False,
    threads: int | None = None,
    progress: Progress = None,
) -> tuple[Any, ...]:
    """Ward's tree, with the arguments and results of scikit-learn's function of this name.

    Parameters
    ----------
    X : table
        Observations in rows.
    connectivity : matrix, optional
        As for `AgglomerativeClustering`.
    n_clusters : int, optional
        With `connectivity`, the merges stop at this many clusters. Without it there is a warning, and they do not.
    return_distance : bool
        Whether to return the heights too.
    threads, progress
        As for `fasthclust.pdist`.

    Returns
    -------
    children : ndarray of shape (merges, 2)
    n_connected_components, n_leaves : int
    parents : ndarray or None
        With `connectivity`, the parent of each node. A root is its own.
    distances : ndarray of shape (merges,)
        Only with `return_distance`.

    Examples
    --------
    >>> from fasthclust.sklearn import ward_tree
    >>> ward_tree([[0], [5], [1]], connectivity="adjacent")[0].tolist()
    [[1, 2], [0, 3]]
    """
    return tree_fields(X, "ward", None, connectivity, n_clusters, return_distance, threads, progress)
