"""Whether groups of observations are more than the parts of one cloud."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._distances import Metric
from fasthclust._input import FloatArray
from fasthclust._validation.cloud import Cloud
from fasthclust._validation.clusterer import Clusterer
from fasthclust._validation.geometry import as_measured
from fasthclust._validation.groups import group_sums, squares_within
from fasthclust._validation.replicates import Workers

# So many standard deviations from the clouds, more of them could not change the verdict.
_BEYOND_DOUBT = 6
_CELLS_PER_TASK = 2**16
_MOST_CELLS = 2**24  # in the clouds that are drawn beyond those asked for


class SplitTest(NamedTuple):
    """The cluster index, which is the share of the sum of squares that a split leaves, and its mean in one cloud."""

    observed: float
    expected: float
    p: float


@dataclass(frozen=True)
class _SplitClouds:
    cloud: Cloud
    clusterer: Clusterer
    k: int

    def __call__(self, count: int, random: np.random.Generator) -> list[float]:
        return [self._index(self.cloud.draw(random), random) for _ in range(count)]

    def _index(self, points: FloatArray, random: np.random.Generator) -> float:
        return _cluster_index(points, self.clusterer(points, [self.k], random)[0], self.clusterer.metric)


def _cluster_index(values: FloatArray, side: NDArray[Any], metric: Metric) -> float:
    points = as_measured(values, metric)
    return squares_within(points, side) / max(float(np.einsum("ij,ij->", points, points)), np.finfo(float).tiny)


def split_test(
    points: FloatArray,
    side: NDArray[Any],
    clusterer: Clusterer,
    level: float,
    replicates: int,
    random: np.random.Generator,
    workers: Workers,
) -> SplitTest:
    """SigClust's test of a split into `side` 0, 1 and so on. Clouds are drawn until p can be compared with `level`.

    If none is as tight as the data, and more would be needless or slow, p comes from a normal curve, as in SigClust.
    """
    from scipy.special import ndtr

    if (points == points[0]).all():
        return SplitTest(np.nan, np.nan, 1.0)
    index = _cluster_index(points, side, clusterer.metric)
    job = _SplitClouds(Cloud.like(points, in_features=not clusterer.ignores_rotation), clusterer, side.max() + 1)
    cells = len(points) * min(points.shape)
    step = min(max(_CELLS_PER_TASK // cells, 1), 25)
    enough = max(replicates, math.ceil(3 / level))
    most = min(enough, replicates + _MOST_CELLS // cells)
    null = np.empty(0)
    while True:
        more = min(max(replicates, len(null)), most - len(null))
        tasks = [min(step, more - done) for done in range(0, more, step)]
        null = np.concatenate([null, *workers.run(job, tasks, random)])
        as_tight = np.count_nonzero(null <= index + 1e-12)
        deviations = (null.mean() - index) / max(null.std(ddof=1), 1e-12)
        if as_tight == 0 and (deviations > _BEYOND_DOUBT or len(null) == most < enough):
            return SplitTest(index, null.mean(), float(ndtr(-deviations)))
        if len(null) == most or (as_tight + 1) / (enough + 1) > level:
            return SplitTest(index, null.mean(), float(as_tight + 1) / (len(null) + 1))


def separation_indices(points: FloatArray, codes: NDArray[Any]) -> FloatArray:
    """Qiu and Joe's index for each pair of clusters, along the line between their centres. NaN for a cluster of one.

    It is the gap between the two clusters' 95% prediction intervals as a share of their joint range, so it is negative
    where they overlap, as the parts of a unimodal cloud do. Each point is left out of its own centre: among many
    features, any group lies apart along a line that its own noise has shaped.
    """
    from scipy.special import stdtrit

    sizes = np.bincount(codes)
    centres = group_sums(points, codes, len(sizes)) / sizes[:, None]
    squares = np.einsum("ij,ij->i", points, points)[:, None] - 2 * points @ centres.T + np.square(centres).sum(axis=1)
    others = np.where(sizes > 1, sizes - 1, np.nan)
    own = squares[np.arange(len(codes)), codes] * (sizes / others)[codes] ** 2
    margins = squares - own[:, None]  # twice the distance from the midplane, times that between the centres
    means = group_sums(margins, codes, len(sizes)) / sizes[:, None]
    variances = group_sums((margins - means[codes]) ** 2, codes, len(sizes)) / others[:, None]
    reach = (stdtrit(others, 0.975) * np.sqrt(1 + 1 / sizes))[:, None] * np.sqrt(variances)
    apart, reach = np.maximum(means + means.T, 0), reach + reach.T
    return np.asarray((apart - reach) / np.maximum(apart + reach, np.finfo(float).tiny))
