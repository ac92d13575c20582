"""Consensus clustering, and its test against one cloud."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._clustering.hclust import hclust
from fasthclust._control import Progress, blas_threads, thread_count
from fasthclust._distances import Distances, Metric, Source, as_source
from fasthclust._input import Axis, FloatArray, Labels, Table, as_table, chosen_matrix, per_observation
from fasthclust._input.arguments import number_between, whole_number
from fasthclust._input.kinds import is_sparse
from fasthclust._tree import Tree
from fasthclust._validation.cloud import Cloud
from fasthclust._validation.clusterer import Clusterer
from fasthclust._validation.geometry import is_continuous, near_one
from fasthclust._validation.observations import cluster_counts, read_observations
from fasthclust._validation.replicates import Seed, Workers, random_source
from fasthclust._validation.report import Report
from fasthclust._validation.separated import FEWEST_MEMBERS
from fasthclust._validation.subsampling import Subsampling

_STEPS = 100  # of the CDF
_AMBIGUOUS = 10, 90  # the steps between which PAC counts pairs
_MOST_NULL_REPLICATES = 100
_SIGNIFICANT = 0.05
_PERFECT = 0.01
_MOST_CLUSTERS = 2**15 - 1


class _Spread(NamedTuple):
    """The distribution of the consensus over all pairs."""

    cdf: FloatArray
    area: float

    @classmethod
    def of(cls, codes: NDArray[np.int16], threads: int | None) -> _Spread:
        counts, total = _core.consensus_histogram(codes, _STEPS, thread_count(threads))
        return cls(np.cumsum(counts) / sum(counts), 1 - total / sum(counts))

    @property
    def pac(self) -> float:
        return float(self.cdf[_AMBIGUOUS[1]] - self.cdf[_AMBIGUOUS[0]])


@dataclass(frozen=True)
class _CloudPac:
    """The PAC for each k of a cloud that has the data's gaps."""

    cloud: Cloud
    gaps: NDArray[np.bool_] | None
    plan: Subsampling
    replicates: int

    def __call__(self, _: object, random: np.random.Generator) -> list[float]:
        points = self.cloud.draw(random)
        job = self.plan.job(as_table(points if self.gaps is None else np.where(self.gaps, np.nan, points)))
        return [_Spread.of(codes, self.plan.clusterer.threads).pac for codes in job(self.replicates, random)]


@dataclass(frozen=True)
class _NullTest:
    """What the test needs, kept until it is asked for."""

    data: Table | None
    plan: Subsampling
    references: int
    seed: int
    workers: Workers
    progress: bool | None

    def __call__(self, codes: NDArray[np.int16]) -> Report:
        clusterer, codes = self.plan.clusterer, codes[:, :, :_MOST_NULL_REPLICATES]
        if self.data is None:
            raise ValueError(
                "The test of consensus clusters simulates features, so it needs a table of continuous values and a "
                "Euclidean, Manhattan or correlation metric. Without one, name k, or draw with null=False."
            )
        values = self.data.values
        if is_sparse(values):
            why = "The test of consensus clusters simulates features"
            values = read_observations(self.data, "euclidean", "rows", False, None, why).values
        values = near_one(values, clusterer.metric) if clusterer.is_tree else values
        gaps = np.isnan(values) if self.data.has_missing else None
        with blas_threads(clusterer.threads):
            filled = values if gaps is None else np.where(gaps, np.nanmean(values, axis=0), values)
            cloud = Cloud.like(filled, in_features=gaps is not None or not clusterer.ignores_rotation)
        job, random = _CloudPac(cloud, gaps, self.plan, codes.shape[2]), np.random.default_rng(self.seed)
        null = self.workers.run(job, range(self.references), random, self.progress, "Null consensus")
        pacs = np.array([[_Spread.of(own, clusterer.threads).pac for own in codes], *null])
        # The PAC of one stray observation keeps the logarithm of a perfect consensus finite.
        logs = np.log(pacs + 2 / len(values))
        # Data and clouds are standardised alike, and each k is held against every cloud's best (Westfall and Young).
        scores = (logs.mean(axis=0) - logs) / np.maximum(logs.std(axis=0), 1e-12)
        return Report(
            k=np.arange(2, self.plan.max_k + 1),
            pac=pacs[0],
            null_pac=pacs[1:].mean(axis=0),
            null_sd=pacs[1:].std(axis=0, ddof=1),
            rcsi=logs[1:].mean(axis=0) - logs[0],
            p=(scores.max(axis=1, keepdims=True) >= scores[0] - 1e-9).mean(axis=0),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Consensus:
    """The result of `consensus`. Matrices are computed when they are asked for, and so is the test against null data.

    Attributes
    ----------
    table : Report
        For each `k`: the `pac`, the `area` under the CDF, and `delta_area`, its relative rise from the k before.
    """

    table: Report
    _codes: NDArray[np.int16] = field(repr=False)
    _spreads: list[_Spread] = field(repr=False)
    _labels: Labels = field(repr=False)
    _test: _NullTest = field(repr=False)

    def matrix(self, k: int) -> Any:
        """For each pair, the share of the subsamples with both in which they are in one of the k clusters."""
        _core.require_memory(12.0 * self._codes.shape[1] ** 2)
        square = np.asarray(Distances(self._pairs(k)).square())
        np.fill_diagonal(square, 1)
        return per_observation(square, self._labels, self._labels)

    def tree(self, k: int) -> Tree:
        """Average linkage on 1 - consensus."""
        pairs = self._pairs(k)
        distances = Distances(np.subtract(1, pairs, out=pairs), self._labels, "1 - consensus")
        return hclust(distances, "average", threads=self._test.workers.threads)

    def clusters(self, k: int | None = None) -> Any:
        """The cut of `tree` into k clusters, by default `Consensus.k`, numbered from 1."""
        k = self.k if k is None else whole_number(k, "k", 1)
        return self.tree(max(k, 2)).cut(k=k)

    def pac(self, k: int) -> float:
        """The proportion of ambiguous clustering: the share of pairs with a consensus above 0.1 and up to 0.9."""
        return self._spreads[self._position(k)].pac

    def cdf(self, k: int) -> Report:
        """For each `consensus` from 0 to 1 in steps of 0.01, the `share` of the pairs that have at most that."""
        return Report(consensus=np.arange(_STEPS + 1) / _STEPS, share=self._spreads[self._position(k)].cdf)

    @cached_property
    def null(self) -> Report:
        """PAC against single Gaussian clouds with the data's covariance, on the first 100 subsamples.

        For each `k`: the `pac`; its mean `null_pac` and spread `null_sd` in the clouds; the relative cluster stability
        index `rcsi`, which is the logarithm of their ratio; and `p`, adjusted for trying every k.
        """
        return self._test(self._codes)

    @cached_property
    def k(self) -> int:
        """The k with the highest `rcsi` in `null` among those with p up to 0.05, or 1 if there is none.

        Clusters that nest are perfectly stable at several k. So a larger significant k counts instead if its PAC is
        at most 0.01 and each of its clusters has three members.
        """
        found = self.null["p"] <= _SIGNIFICANT
        if not found.any():
            return 1
        ks = self.null["k"][found]
        best = int(ks[self.null["rcsi"][found].argmax()])
        finer = [k for k in ks.tolist() if k > best and self.pac(k) <= _PERFECT]
        return max([best] + [k for k in finer if np.bincount(self.clusters(k))[1:].min() >= FEWEST_MEMBERS])

    def __repr__(self) -> str:
        return f"{self.table!r}\nA single cloud has stable clusters too. See .null and .k for the test against one."

    def _position(self, k: int) -> int:
        if whole_number(k, "k", 2) > self._test.plan.max_k:
            raise ValueError(f"k is {k}, but the consensus was found up to max_k={self._test.plan.max_k}.")
        return k - 2

    def _pairs(self, k: int) -> FloatArray:
        return _core.consensus_pairs(self._codes[self._position(k)], thread_count(self._test.workers.threads))


def consensus(
    data: Any,
    method: Any = "ward.D2",
    metric: Metric = None,
    *,
    max_k: int | None = None,
    replicates: int = 100,
    share: float = 0.8,
    references: int = 39,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Consensus:
    """Cluster many subsamples of the observations, and find how often each pair stays together.

    Parameters
    ----------
    data : table or Distances
        A linkage method also takes distances, and leaves missing values out pair by pair. The test against null data
        needs a table of continuous values.
    replicates : int
        The number of subsamples. A pair that is in none of them has a consensus of 0.
    share : float
        The share of the observations in each subsample.
    references : int
        The number of null data sets behind `Consensus.null`. The least p-value is 1 / (references + 1).
    method, metric, max_k, seed, n_jobs
        As in `gap_statistic`. R's ConsensusClusterPlus has ``"average"`` and ``"pearson"`` for its defaults.
    of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    References
    ----------
    Monti, Tamayo, Mesirov and Golub (2003). Consensus clustering. Machine Learning 52:91.

    Șenbabaoğlu, Michailidis and Li (2014). Critical limitations of consensus clustering in class discovery.
    Scientific Reports 4:6207.

    John et al. (2020). M3C: Monte Carlo reference-based consensus clustering. Scientific Reports 10:1816.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(30, 8)) + np.repeat(9 * np.eye(3, 8), 10, axis=0)
    >>> found = consensus(x, max_k=4)
    >>> found.pac(3), found.k
    (0.0, 3)
    """
    data = chosen_matrix(data, layer, use_rep)
    replicates, references = whole_number(replicates, "replicates", 2), whole_number(references, "references", 19)
    share, random = number_between(share, "share", 0, 1, inclusive=False), random_source(seed)
    clusterer, workers = Clusterer(method, metric, threads), Workers(n_jobs, threads)
    read: Table | Source
    if clusterer.is_tree and (isinstance(data, Distances) or metric == "precomputed" or not is_continuous(metric)):
        read = as_source(data, metric, of=of, scale=scale, label_column=label_column, threads=threads, progress=False)
        count = read.size
    else:
        why = "This consensus resamples observations"
        read = read_observations(data, metric, of, scale, label_column, why, sparse=clusterer.is_tree)
        clusterer.refuse_unused_metric()
        count = read.values.shape[0]
    size = min(int(share * count + 1e-9), count - 1)
    ks = cluster_counts(max_k, count, min(size - 1, _MOST_CLUSTERS), "a subsample needs a cluster of two")
    _core.require_memory(4.0 * len(ks) * count * replicates + 12.0 * count**2 * clusterer.is_tree)
    plan = Subsampling(clusterer, size, ks[-1])
    codes = np.concatenate(workers.run(plan.job(read), plan.tasks(replicates), random, progress, "Consensus"), axis=2)
    spreads = [_Spread.of(own, threads) for own in codes]
    area = np.array([spread.area for spread in spreads])
    with np.errstate(divide="ignore", invalid="ignore"):
        delta = np.append(area[0], np.diff(area) / area[:-1])
    summary = Report(k=np.array(ks[1:]), pac=np.array([spread.pac for spread in spreads]), area=area, delta_area=delta)
    # The test runs later, when the caller may have changed the table, and a callback has seen the work end.
    kept = read.holding(read.values.copy()) if isinstance(read, Table) and is_continuous(metric) else None
    bar = False if callable(progress) else progress
    test = _NullTest(kept, plan, references, int(random.integers(2**63)), workers, bar)
    return Consensus(summary, codes, spreads, read.labels, test)
