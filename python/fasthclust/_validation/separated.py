"""Which cuts give clusters that all lie apart."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fasthclust._clustering.hclust import hclust
from fasthclust._input import FloatArray, Table
from fasthclust._validation.clusterer import Clusterer
from fasthclust._validation.geometry import as_measured, is_continuous, near_one
from fasthclust._validation.groups import group_sums
from fasthclust._validation.replicates import Workers
from fasthclust._validation.splits import separation_indices, split_test

FEWEST_MEMBERS = 3  # Smaller clusters are outliers.
_CLOUDS = 50
_ALPHA, _STRICTEST, _MILDEST = 0.05, 0.002, 0.01


class Cuts:
    """The `codes` of the clusters for each k from 1, and the `separations` of their least separated pairs."""

    def __init__(
        self, table: Table, clusterer: Clusterer, max_k: int, random: np.random.Generator, workers: Workers
    ) -> None:
        metric = clusterer.metric if is_continuous(clusterer.metric) and not callable(clusterer.metric) else None
        self._ward = Clusterer("ward.D2", metric or "euclidean", workers.threads)
        self._values = near_one(table.values, metric)
        self._points = as_measured(self._values, metric)
        self._random, self._workers = random, workers
        self.codes = clusterer(table, range(1, max_k + 1), random)
        self._counted = [np.flatnonzero(np.bincount(own) >= FEWEST_MEMBERS) for own in self.codes]
        self.separations = np.array([self._least_separation(row) for row in range(max_k)])

    def most_separated(self) -> int:
        """The k with the most clusters that are separated by more than chance.

        The index alone is often positive for a few points of one cloud, and the test alone rejects any large cloud
        that is not Gaussian. Clusters have to pass both.
        """
        rows = np.flatnonzero(self.separations > 0)
        for row in rows[np.unique([len(self._counted[row]) for row in rows], return_index=True)[1]][::-1]:
            pair = self._closest_pair(row)
            members = np.isin(self.codes[row], pair)
            level = float(np.clip(_ALPHA * (members.sum() - 1) / (len(members) - 1), _STRICTEST, _MILDEST))
            if self._passes(self._values[members], (self.codes[row][members] == pair[0]).astype(np.intp), level):
                return int(row) + 1
        return 1

    def is_significant_without_skew(self, k: int) -> bool:
        """Whether Ward's k clusters are significant once each feature has a normal distribution of its own spread."""
        from scipy.special import ndtri
        from scipy.stats import rankdata

        values = _without_repeats(self._values, self._workers.threads)
        if len(values) <= k:
            return False
        scores = ndtri(rankdata(values, axis=0) / (len(values) + 1)) * values.std(axis=0) + values.mean(axis=0)
        return self._passes(scores, self._ward(scores, [k], self._random)[0], _STRICTEST)

    def without_outliers(self, k: int) -> int:
        """k, less the last splits that only set outliers aside."""
        while k > 1 and len(self._counted[k - 2]) >= len(self._counted[k - 1]):
            k -= 1
        return k

    def _passes(self, values: FloatArray, codes: NDArray[np.intp], level: float) -> bool:
        return split_test(values, codes, self._ward, level, _CLOUDS, self._random, self._workers).p <= level

    def _pairs(self, row: int) -> NDArray[np.intp]:
        return np.asarray(self._counted[row][np.array(np.triu_indices(len(self._counted[row]), 1))])

    def _least_separation(self, row: int) -> float:
        if len(self._counted[row]) < 2:
            return np.nan
        return float(separation_indices(self._points, self.codes[row])[*self._pairs(row)].min())

    def _closest_pair(self, row: int) -> NDArray[np.intp]:
        """The two clusters that Ward's method would join next."""
        from scipy.spatial.distance import pdist

        sizes, pairs = np.bincount(self.codes[row]), self._pairs(row)
        centres = (group_sums(self._points, self.codes[row], len(sizes)) / sizes[:, None])[self._counted[row]]
        return np.asarray(pairs[:, (pdist(centres, "sqeuclidean") / (1 / sizes[pairs]).sum(axis=0)).argmin()])


def _without_repeats(values: FloatArray, threads: int | None) -> FloatArray:
    """A sample that was measured twice is no cluster. Among many features, others are about equally far apart."""
    tree = hclust(values, "single", "euclidean", threads=threads, progress=False)
    clusters = tree.cut(h=float(np.median(tree.height)) / 2, progress=False)
    return values[np.unique(clusters, return_index=True)[1]]
