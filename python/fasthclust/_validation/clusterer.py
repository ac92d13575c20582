"""Our trees, scikit-learn's estimators and plain functions behind one call."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._clustering.hclust import hclust
from fasthclust._clustering.methods import r_method
from fasthclust._distances import Metric, dist, metric_name
from fasthclust._input import FloatArray, Table


@dataclass(frozen=True)
class Clusterer:
    """`method` is a linkage method, an estimator, or a function of the observations and k."""

    method: Any
    metric: Metric
    threads: int | None

    def __post_init__(self) -> None:
        if isinstance(self.method, type) or not (self.is_tree or self._is_estimator or callable(self.method)):
            raise TypeError(
                'method must be a linkage method such as "average", an estimator such as KMeans(), '
                f"or a function of the observations and k, not {self.method!r}."
            )
        if self.is_tree:
            object.__setattr__(self, "method", r_method(self.method).name)

    @property
    def is_tree(self) -> bool:
        return isinstance(self.method, str)

    @property
    def is_euclidean(self) -> bool:
        return metric_name(self.metric) == "euclidean"

    @property
    def ignores_rotation(self) -> bool:
        return self.is_tree and self.is_euclidean

    def refuse_unused_metric(self) -> None:
        """For callers that have no other use for the metric than to pass it to the method."""
        if not (self.is_euclidean or self.is_tree or self._takes_distances):
            raise ValueError(
                f"metric={self.metric!r} would have no effect, since this method is given the observations. "
                'Leave it out, or use a linkage method or an estimator whose own metric is "precomputed".'
            )

    @property
    def _takes_distances(self) -> bool:
        return self._is_estimator and self.method.get_params().get("metric") == "precomputed"

    @property
    def _is_estimator(self) -> bool:
        return hasattr(self.method, "fit_predict") and hasattr(self.method, "get_params")

    def __call__(self, data: Table | FloatArray, ks: Sequence[int], random: np.random.Generator) -> NDArray[np.intp]:
        """For each k, a row of cluster codes from 0 without gaps."""
        if self.is_tree:
            tree = hclust(data, self.method, self.metric, threads=self.threads, progress=False)
            return np.asarray(tree.cut(k=list(ks), progress=False) - 1).T
        if self._takes_distances:
            values = np.asarray(dist(data, self.metric, threads=self.threads, progress=False).square())
        else:
            values = data.values if isinstance(data, Table) else data
        codes = np.zeros((len(ks), len(values)), dtype=np.intp)
        for row, k in enumerate(ks):
            if k > 1:
                codes[row] = np.unique(self._fit(values, k, random), return_inverse=True)[1]
        return codes

    def _fit(self, values: FloatArray, k: int, random: np.random.Generator) -> NDArray[Any]:
        fit = self._estimator(k, random).fit_predict if self._is_estimator else lambda x: self.method(x, k)
        with _openmp_threads(self.threads):
            clusters = np.asarray(fit(values.copy()))
        if clusters.shape != (len(values),):
            raise ValueError(
                f"method must give a cluster for each of {len(values):,} rows, but gave shape {clusters.shape}."
            )
        return clusters

    def _estimator(self, k: int, random: np.random.Generator) -> Any:
        from sklearn.base import clone

        given = self.method.get_params()
        counts = [name for name in given if name.endswith("n_clusters")] or {"n_components"}.intersection(given)
        if not counts:
            raise TypeError(
                f"{type(self.method).__name__} has no n_clusters to set. Pass a function of the data and k."
            )
        seeds = [name for name, value in given.items() if name.endswith("random_state") and value is None]
        return clone(self.method).set_params(
            **dict.fromkeys(counts, k), **dict.fromkeys(seeds, int(random.integers(2**31)))
        )


def _openmp_threads(threads: int | None) -> AbstractContextManager[Any]:
    """Estimators such as k-means have threads of their own."""
    if threads is None:
        return nullcontext()
    from threadpoolctl import threadpool_limits

    limits: AbstractContextManager[Any] = threadpool_limits(threads, user_api="openmp")
    return limits
