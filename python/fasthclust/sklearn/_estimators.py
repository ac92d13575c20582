"""The scikit-learn estimators."""

from __future__ import annotations

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse

from fasthclust._control import Progress
from fasthclust._distances import Metric
from fasthclust._input import Numbers, read_numbers
from fasthclust._tree import Tree, cutting
from fasthclust.sklearn._trees import check_clusters, cluster_labels, merges, shown, warn_of_components

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, check_memory, validate_data
except ImportError as error:
    raise ImportError("fasthclust.sklearn needs scikit-learn 1.6 or later: pip install scikit-learn") from error


class _Agglomeration(BaseEstimator):  # type: ignore[misc]
    """Builds a tree and cuts it."""

    metric: Metric = None  # Pickles of release 0.1.0 leave the default out.

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Metric = None,
        memory: Any = None,
        connectivity: Any = None,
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags

    def _read(self, X: Any, **least_sizes: int) -> Numbers:
        numbers = read_numbers(X, narrow=True, sparse=True)
        check_array(numbers.values, accept_sparse=True, ensure_all_finite=False, estimator=self, **least_sizes)
        validate_data(self, X if hasattr(X, "columns") else numbers.values, skip_check_array=True)
        return numbers

    def _fit(self, numbers: Numbers, counted: str) -> None:
        """Clusters the rows. `counted` is what scikit-learn calls their number."""
        count = numbers.values.shape[0]
        self._check_parameters(count, counted)
        data, metric = numbers, self.metric
        graph = self.connectivity(numbers.values) if callable(self.connectivity) else self.connectivity
        if callable(metric) and graph is None:
            data, metric = metric(numbers.values), "precomputed"
        build = check_memory(self.memory).cache(merges, ignore=["threads", "progress"])
        Z, self.n_connected_components_ = build(data, self.linkage, metric, graph, self.threads, self.progress)
        warn_of_components(self.n_connected_components_)

        children = Z[:, :2].astype(np.intp)
        if not isinstance(graph, str):  # which keeps the leaves in order
            Z = np.column_stack([np.minimum(Z[:, 0], Z[:, 1]), np.maximum(Z[:, 0], Z[:, 1]), Z[:, 2:]])
        name = None if metric == "precomputed" or callable(metric) else metric or "euclidean"
        self.tree_ = Tree(Z, numbers.row_labels, self.linkage, name)
        self.n_leaves_ = count
        if self.distance_threshold is None:
            self.n_clusters_: Any = self.n_clusters
        else:
            below = cutting.merges_for_heights(self.tree_.nodes, self.distance_threshold, inclusive=False)
            self.n_clusters_ = count - int(below)
        made = count - self.n_clusters_ if self._stops_early(count) else count - 1
        self.children_ = shown(children, made, self.linkage)
        self.distances_ = Z[: len(self.children_), 2].copy()
        self.labels_ = cluster_labels(self.tree_.nodes, children[:made], self.n_clusters_)

    def _stops_early(self, count: int) -> bool:
        if self.connectivity is None or self.n_clusters is None:
            return False
        if self.compute_full_tree == "auto":
            return self.n_clusters >= max(100, 0.02 * count)
        return not self.compute_full_tree

    def _check_parameters(self, count: int, counted: str) -> None:
        threshold: Any = self.distance_threshold
        if (self.n_clusters is None) == (threshold is None):
            raise ValueError("Exactly one of n_clusters and distance_threshold must be set, and the other be None.")
        if self.compute_full_tree not in ("auto", True, False):
            raise ValueError(f'compute_full_tree must be "auto", True or False, not {self.compute_full_tree!r}.')
        if self.compute_distances not in (True, False):
            raise ValueError(f"compute_distances must be True or False, not {self.compute_distances!r}.")
        if threshold is None:
            check_clusters(self.n_clusters, count, counted)
        elif not isinstance(threshold, Real) or math.isnan(threshold):
            raise ValueError(f"distance_threshold must be a number, not {threshold!r}.")
        elif not self.compute_full_tree:
            raise ValueError("compute_full_tree must be True if distance_threshold is set.")


class AgglomerativeClustering(ClusterMixin, _Agglomeration):  # type: ignore[misc]
    """Agglomerative clustering with the parameters and attributes of scikit-learn's estimator of this name.

    Parameters
    ----------
    n_clusters : int or None
        The number of clusters. It must be None if `distance_threshold` is given.
    metric : str or callable, optional
        Any metric of `fasthclust.pdist`, ``"precomputed"``, or a function from the table to its square matrix of
        distances. With `connectivity` the function gets two rows. The default is Euclidean, but refuses a table that
        looks like a matrix of distances.
    memory : str or joblib.Memory, optional
        Where to cache the tree.
    connectivity : matrix, callable or "adjacent", optional
        As for `fasthclust.linkage`. If the graph has several components there is a warning, and the closest pair of
        points of every two becomes an edge.
    compute_full_tree : "auto" or bool
        With `connectivity`, False ends `children_` and `distances_` at `n_clusters`. "auto" does so from 100 clusters
        and 2% of the observations on.
    linkage : {"ward", "complete", "average", "single", "weighted", "centroid", "median"}
    distance_threshold : float, optional
        Merging stops at the first merge that is this high or higher.
    compute_distances : bool
        Whether `distances_` is needed. It costs nothing, so it is there in either case.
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
        Always the whole tree.
    n_clusters_, n_leaves_, n_connected_components_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from fasthclust.sklearn import AgglomerativeClustering
    >>> AgglomerativeClustering(2).fit_predict([[0], [1], [5]]).tolist()
    [0, 0, 1]
    """

    def fit(self, X: Any, y: None = None) -> Self:
        """Builds the tree of the rows of `X` and cuts it. `y` is ignored."""
        self._fit(self._read(X, ensure_min_samples=2), "n_samples")
        return self


class FeatureAgglomeration(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Agglomeration):  # type: ignore[misc]
    """Clusters the features and pools each cluster into one, like scikit-learn's transformer of this name.

    It has the parameters and attributes of `AgglomerativeClustering`, which here apply to the columns, and one more.

    Parameters
    ----------
    pooling_func : callable
        Called as ``pooling_func(columns, axis=1)`` on the columns of each cluster.

    Examples
    --------
    >>> from fasthclust.sklearn import FeatureAgglomeration
    >>> FeatureAgglomeration(2).fit_transform([[0, 1, 9], [2, 3, 0]]).tolist()
    [[0.5, 9.0], [2.5, 0.0]]
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Metric = None,
        memory: Any = None,
        connectivity: Any = None,
        compute_full_tree: bool | str = "auto",
        linkage: str = "ward",
        pooling_func: Callable[..., Any] = np.mean,
        distance_threshold: float | None = None,
        compute_distances: bool = False,
        threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        super().__init__(
            n_clusters,
            metric=metric,
            memory=memory,
            connectivity=connectivity,
            compute_full_tree=compute_full_tree,
            linkage=linkage,
            distance_threshold=distance_threshold,
            compute_distances=compute_distances,
            threads=threads,
            progress=progress,
        )
        self.pooling_func = pooling_func

    def fit(self, X: Any, y: None = None) -> Self:
        """Builds the tree of the columns of `X` and cuts it. `y` is ignored."""
        if not callable(self.pooling_func):
            raise ValueError(f"pooling_func must be a function, not {self.pooling_func!r}.")
        values, row_labels, column_labels = self._read(X, ensure_min_features=2)
        self._fit(Numbers(values.T, column_labels, row_labels), "n_features")
        self._n_features_out = self.n_clusters_
        return self

    def transform(self, X: Any) -> Any:
        """A dense column for each cluster, pooled from its features."""
        check_is_fitted(self)
        finite = "allow-nan" if self.metric == "nan_euclidean" else True
        X = validate_data(self, X, reset=False, accept_sparse="csc", ensure_all_finite=finite)
        sizes = np.bincount(self.labels_)
        if self.pooling_func is np.mean:
            membership = sparse.csr_array((np.ones(self.n_leaves_), self.labels_, np.arange(self.n_leaves_ + 1)))
            return _dense(X @ membership) / sizes
        clusters = np.split(np.argsort(self.labels_, kind="stable"), np.cumsum(sizes)[:-1])
        return np.column_stack([self.pooling_func(_dense(X[:, columns]), axis=1) for columns in clusters])

    def inverse_transform(self, X: Any) -> Any:
        """Gives each feature the value of its cluster."""
        check_is_fitted(self)
        pooled = np.asarray(X)
        if pooled.shape[-1:] != (self.n_clusters_,):
            raise ValueError(
                f"X must have a column for each of the {self.n_clusters_} clusters, but has shape {pooled.shape}."
            )
        return pooled[..., self.labels_]


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
