"""A scikit-learn estimator."""

from __future__ import annotations

import heapq
import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._clustering import linkage as _linkage
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Metric, as_source, metric_name
from fasthclust._input import FloatArray, read_numbers
from fasthclust._tree import Tree

try:
    from sklearn.base import BaseEstimator, ClusterMixin
    from sklearn.utils.validation import check_array, check_memory, validate_data
except ImportError as error:
    raise ImportError("fasthclust.sklearn needs scikit-learn 1.6 or later: pip install scikit-learn") from error

__all__ = ["AgglomerativeClustering"]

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
        "jaccard",
        "mahalanobis",
        "minkowski",
        "rogerstanimoto",
        "russellrao",
        "seuclidean",
        "sokalsneath",
    }
)

# scikit-learn's default, which `get_params` must show as a plain str. It is an object of its own, so that
# `metric is _UNNAMED` tells it from a metric that the caller named.
_UNNAMED = "".join(["euclid", "ean"])


class AgglomerativeClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Agglomerative clustering with the parameters and attributes of scikit-learn's estimator of this name.

    Parameters
    ----------
    n_clusters : int or None
        The number of clusters. It must be None if `distance_threshold` is given.
    metric : str or callable
        Any metric of `fasthclust.pdist`, ``"precomputed"``, or a function from the table to its square matrix of
        distances. A table that looks like such a matrix is refused unless a metric is named.
    memory : str or joblib.Memory, optional
        Where to cache the tree.
    connectivity : None
        Connectivity constraints are not supported.
    compute_full_tree, compute_distances
        Without effect: the full tree and its distances are always computed.
    linkage : {"ward", "complete", "average", "single", "weighted", "centroid", "median"}
    distance_threshold : float, optional
        Clusters at this distance or more are not merged.
    threads, progress
        As for `fasthclust.pdist`.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Each observation's cluster, from 0.
    children_ : ndarray of shape (n - 1, 2)
        The two nodes of each merge. Merge i makes node n + i.
    distances_ : ndarray of shape (n - 1,)
        The height of each merge.
    tree_ : Tree
    n_clusters_, n_leaves_, n_connected_components_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from fasthclust.sklearn import AgglomerativeClustering
    >>> AgglomerativeClustering(2).fit_predict([[0], [1], [5]]).tolist()
    [0, 0, 1]
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Metric = _UNNAMED,
        memory: Any = None,
        connectivity: None = None,
        compute_full_tree: bool | str = "auto",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_distances: bool = False,
        threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.memory = memory
        self.connectivity = connectivity
        self.compute_full_tree = compute_full_tree
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_distances = compute_distances
        self.threads = threads
        self.progress = progress

    def fit(self, X: Any, y: None = None) -> AgglomerativeClustering:
        """Builds the tree of the rows of `X` and cuts it. `y` is ignored."""
        numbers = read_numbers(X)
        values = numbers.values
        check_array(values, ensure_all_finite=False, ensure_min_samples=2, estimator=self)
        self._check_parameters(len(values))
        validate_data(self, X if hasattr(X, "columns") else values, skip_check_array=True)

        data, metric = numbers, self.metric
        if callable(metric):
            data, metric = metric(values), "precomputed"
        elif metric == "precomputed":
            data = X
        build = check_memory(self.memory).cache(_merges, ignore=["threads", "progress"])
        # The cache compares arguments by value, and must tell the default metric from a named one too.
        Z = build(
            data, self.linkage, None if metric is _UNNAMED else metric, threads=self.threads, progress=self.progress
        )

        self.children_ = Z[:, :2].astype(np.intp)
        Z = np.column_stack([np.sort(Z[:, :2]), Z[:, 2:]])
        self.tree_ = Tree(Z, numbers.row_labels, self.linkage, None if metric == "precomputed" else metric)
        self.distances_ = Z[:, 2].copy()
        self.n_leaves_ = len(Z) + 1
        self.n_connected_components_ = 1
        self.n_clusters_ = self.n_clusters or 1 + int(np.count_nonzero(self.distances_ >= self.distance_threshold))
        self.labels_ = _labels(self.tree_, self.children_, self.n_clusters_)
        return self

    def __getstate__(self) -> dict[str, Any]:
        # A pickle would turn the default metric into a named one, so it leaves the default out.
        return {name: value for name, value in super().__getstate__().items() if value is not _UNNAMED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"metric": _UNNAMED} | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags

    def _check_parameters(self, count: int) -> None:
        if self.connectivity is not None:
            raise ValueError(
                "Connectivity constraints are not supported: connectivity must be None. "
                "For them, use sklearn.cluster.AgglomerativeClustering."
            )
        clusters: Any = self.n_clusters
        threshold: Any = self.distance_threshold
        if (clusters is None) == (threshold is None):
            raise ValueError("Exactly one of n_clusters and distance_threshold must be set, and the other be None.")
        if threshold is None and not (isinstance(clusters, Integral) and 1 <= int(clusters) <= count):
            raise ValueError(f"n_clusters must be a whole number from 1 to n_samples={count}, not {clusters!r}.")
        if clusters is None and not (isinstance(threshold, Real) and not math.isnan(threshold)):
            raise ValueError(f"distance_threshold must be a number, not {threshold!r}.")


def _merges(data: Any, method: str, metric: str | None, threads: int | None, progress: Progress) -> FloatArray:
    """The linkage matrix, with the nodes of each row in scikit-learn's order."""
    if method != "single" or metric == "precomputed" or metric_name(metric) not in _PRIM_METRICS:
        return _linkage.linkage(data, method, metric, threads=threads, progress=progress)
    source = as_source(data, metric, like_r=False, threads=threads, progress=progress)
    with source as native, Reporter(progress, "Clustering") as report:
        return _core.prim_ordered_linkage(native, thread_count(threads), report)


def _labels(tree: Tree, children: NDArray[np.intp], clusters: int) -> NDArray[np.intp]:
    """scikit-learn numbers clusters by their places in a max-heap of nodes, whose top it splits again and again."""
    count = len(children) + 1
    heap = [-(2 * count - 2)]
    for first, second in children[::-1][: clusters - 1].tolist():
        heapq.heappush(heap, -first)
        heapq.heapreplace(heap, -second)
    begins, sizes, order = tree.nodes.begins(), tree.nodes.sizes(), tree.order
    labels = np.empty(count, dtype=np.intp)
    for label, negated in enumerate(heap):
        labels[order[begins[-negated] : begins[-negated] + sizes[-negated]]] = label
    return labels
