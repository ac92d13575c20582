"""The clusters of random subsamples, and how often they keep each pair together."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._clustering.methods import r_method
from fasthclust._control import thread_count
from fasthclust._distances import Source, as_source
from fasthclust._distances.stored import stored_distances
from fasthclust._input import FloatArray, Table
from fasthclust._validation.clusterer import Clusterer

_PAIRS_PER_TASK = 2**25
_FITS_PER_TASK = 4


@dataclass(frozen=True)
class Subsampling:
    """Clusters subsamples of `size` observations into 2 to `max_k` clusters."""

    clusterer: Clusterer
    size: int
    max_k: int

    def job(self, data: Table | Source) -> _Job:
        """A tree's subsamples share one matrix of distances."""
        if isinstance(data, Table) and not self.clusterer.is_tree:
            return _Job(self, len(data.values), data.values)
        source = as_source(data, self.clusterer.metric, threads=self.clusterer.threads, progress=False)
        method, distances = r_method(self.clusterer.method), stored_distances(source, self.clusterer.threads, False)
        rule = method.on_observations if source.table else method.on_dissimilarities
        return _Job(self, source.size, distances.values, rule)

    def tasks(self, replicates: int) -> list[int]:
        """The replicates in each task. They set the random streams, so only the data's shape counts."""
        step = int(np.clip(_PAIRS_PER_TASK // self.size**2, 16, 100)) if self.clusterer.is_tree else _FITS_PER_TASK
        return [min(step, replicates - done) for done in range(0, replicates, step)]


@dataclass(frozen=True)
class _Job:
    plan: Subsampling
    count: int
    values: FloatArray
    rule: str | None = None  # the core's linkage, if the values are distances

    def __call__(self, replicates: int, random: np.random.Generator) -> NDArray[np.int16]:
        """Cluster codes by k, observation and replicate, with -1 for an observation that was not drawn."""
        clusterer, max_k = self.plan.clusterer, self.plan.max_k
        shuffled = random.permuted(np.tile(np.arange(self.count, dtype=np.int32), (replicates, 1)), axis=1)
        members = np.sort(shuffled[:, : self.plan.size], axis=1)
        cuts: NDArray[Any]
        if self.rule is not None:
            matrix = _core.stored(self.values, self.count)
            cuts = _core.subsample_cuts(matrix, members, self.rule, max_k, thread_count(clusterer.threads))
        else:
            cuts = np.array([clusterer(self.values[rows], range(2, max_k + 1), random) for rows in members])
        codes = np.full((max_k - 1, self.count, replicates), -1, dtype=np.int16)
        codes[:, members, np.arange(replicates)[:, None]] = cuts.swapaxes(0, 1)
        return codes
