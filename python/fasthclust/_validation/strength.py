"""Prediction strength."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fasthclust._control import Progress
from fasthclust._distances import Metric, as_source
from fasthclust._input import Axis, FloatArray, Table, chosen_matrix, take_labels
from fasthclust._input.arguments import number_between, whole_number
from fasthclust._input.kinds import is_sparse
from fasthclust._validation.clusterer import Clusterer
from fasthclust._validation.groups import cross_table, group_sums
from fasthclust._validation.observations import cluster_counts, read_observations
from fasthclust._validation.replicates import Seed, Workers, random_source
from fasthclust._validation.report import Report
from fasthclust._validation.silhouettes import separate

Classifier: TypeAlias = Literal["centroid", "average", "nearest"]


@dataclass(frozen=True, eq=False)
class PredictionStrength:
    """The result of `prediction_strength`.

    Attributes
    ----------
    k : int
        The largest k whose mean strength is above `cutoff`. It is 1 if there is no other.
    table : Report
        For each `k`, the mean `strength` and its standard error `se`.
    splits : ndarray
        The strength of each split (rows) for each k (columns).
    cutoff : float
    """

    k: int
    table: Report
    splits: FloatArray = field(repr=False)
    cutoff: float


@dataclass(frozen=True)
class _Split:
    table: Table
    clusterer: Clusterer
    ks: range
    classify: Classifier

    def __call__(self, _: object, random: np.random.Generator) -> FloatArray:
        """The strength for each k, as the mean of predicting each half from the other."""
        count = self.table.values.shape[0]
        halves = np.split(random.permutation(count), [count // 2])
        codes = [self.clusterer(self._take(half), self.ks, random) for half in halves]
        strengths = [
            list(map(_weakest_cluster, codes[test], self._predict(halves[1 - test], codes[1 - test], halves[test])))
            for test in (0, 1)
        ]
        return np.asarray(np.mean(strengths, axis=0))

    def _take(self, rows: NDArray[Any]) -> Table:
        labels = rows.tolist() if self.table.labels is None else take_labels(self.table.labels, rows)
        return self.table._replace(values=self.table.values[rows], labels=labels)

    def _predict(self, train: NDArray[Any], codes: NDArray[Any], test: NDArray[Any]) -> Any:
        """For each row of the training half's codes, the cluster that each test observation goes to."""
        values = self.table.values
        if self.classify == "centroid":
            known, unknown = _near_origin(values, train, test)
            return [_nearest_centroid(known, own, unknown) for own in codes]
        # The nearest observation is the nearest cluster if each is a cluster of its own.
        groups = codes if self.classify == "average" else np.arange(len(train))[None]
        partitions = np.full((len(groups), values.shape[0]), -1)
        partitions[:, train] = groups
        source = as_source(self.table, self.clusterer.metric, threads=self.clusterer.threads, progress=False)
        nearest = separate(source, partitions, self.clusterer.threads).neighbor
        return nearest[:, test] if self.classify == "average" else codes[:, nearest[0, test]]


def _near_origin(values: Any, train: NDArray[Any], test: NDArray[Any]) -> tuple[Any, Any]:
    """Both halves without an offset, which would cancel digits. In a sparse table only a full column can have one."""
    known, unknown = values[train], values[test]
    origin = known.mean(axis=0)
    if not is_sparse(values):
        return known - origin, unknown - origin
    origin[np.bincount(values.indices, minlength=len(origin)) < values.shape[0]] = 0
    for half in (known, unknown):
        half.data -= origin[half.indices]
    return known, unknown


def _nearest_centroid(known: FloatArray, codes: NDArray[Any], unknown: FloatArray) -> NDArray[np.intp]:
    sizes = np.bincount(codes)
    centroids = group_sums(known, codes, len(sizes)) / sizes[:, None]
    products = unknown @ centroids.T if is_sparse(unknown) else np.einsum("if,cf->ic", unknown, centroids)
    return np.asarray((np.square(centroids).sum(axis=1) - 2 * products).argmin(axis=1))


def _weakest_cluster(found: NDArray[Any], predicted: NDArray[Any]) -> float:
    """The least share, over the clusters that have pairs, of their pairs that are also predicted together."""
    counts = cross_table(found, predicted, (found.max() + 1, predicted.max() + 1))
    sizes = counts.sum(axis=1)
    return float(((counts * (counts - 1)).sum(axis=1)[sizes > 1] / (sizes * (sizes - 1))[sizes > 1]).min(initial=1))


def prediction_strength(
    data: Any,
    method: Any = "ward.D2",
    metric: Metric = None,
    *,
    max_k: int | None = None,
    replicates: int = 50,
    classify: Classifier | None = None,
    cutoff: float = 0.8,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> PredictionStrength:
    """How well the k clusters of one random half of the observations predict those of the other half.

    Both halves are clustered, and each is classified into the other's clusters. The strength is the share of a
    cluster's pairs that are classified together, for the worst cluster. Clusters of one have no pairs to judge.

    Parameters
    ----------
    data : table
    replicates : int
        The number of splits into halves.
    classify : {"centroid", "average", "nearest"}, optional
        An observation goes to the cluster with the nearest Euclidean centroid, the least mean distance, or the
        nearest member. The default is "nearest" for single linkage, "average" for average, weighted and complete
        linkage, other metrics and incomplete data, and otherwise "centroid".
    cutoff : float
        The strength that k must exceed. The paper suggests 0.8 to 0.9.
    method, metric, max_k, seed, n_jobs
        As in `gap_statistic`.
    of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    References
    ----------
    Tibshirani and Walther (2005). Cluster validation by prediction strength.
    Journal of Computational and Graphical Statistics 14:511.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([[0, 0], [9, 0], [0, 9]], 20, axis=0)
    >>> prediction_strength(x, max_k=5, replicates=10).k
    3
    """
    data = chosen_matrix(data, layer, use_rep)
    cutoff, workers = number_between(cutoff, "cutoff", 0, 1, inclusive=False), Workers(n_jobs, threads)
    replicates, random = whole_number(replicates, "replicates", 2), random_source(seed)
    clusterer, why = Clusterer(method, metric, threads), "Prediction strength clusters halves of the data"
    table = read_observations(data, metric, of, scale, label_column, why, sparse=clusterer.is_tree)
    ks = strength_counts(max_k, table.values.shape[0])
    job = _Split(table, clusterer, ks, _classifier(classify, clusterer, table))
    splits = np.array(workers.run(job, range(replicates), random, progress, "Prediction strength"))
    strength, se = splits.mean(axis=0), splits.std(axis=0, ddof=1) / np.sqrt(replicates)
    best = ks[np.flatnonzero(strength > cutoff)[-1]]
    return PredictionStrength(best, Report(k=np.array(ks), strength=strength, se=se), splits, cutoff)


def most_predictable(count: int) -> int:
    return count // 2 - 1


def strength_counts(max_k: int | None, count: int) -> range:
    return cluster_counts(
        max_k, count, most_predictable(count), "prediction strength needs a cluster of two in each half"
    )


def _classifier(classify: Classifier | None, clusterer: Clusterer, table: Table) -> Classifier:
    if classify not in (None, "centroid", "average", "nearest"):
        raise ValueError(f'classify must be "centroid", "average" or "nearest", not {classify!r}.')
    if classify == "centroid" and table.has_missing:
        raise ValueError('classify="centroid" needs complete data. Use classify="average", or impute what is missing.')
    if classify == "centroid":
        clusterer.refuse_unused_metric()
    if classify is not None:
        return classify
    if clusterer.method == "single":
        return "nearest"
    by_pairs = clusterer.method in ("average", "weighted", "mcquitty", "complete")
    return "average" if by_pairs or table.has_missing or not clusterer.is_euclidean else "centroid"
