"""Whether a table with many features is one cloud or several."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fasthclust._clustering.hclust import hclust
from fasthclust._control import Progress
from fasthclust._input import FloatArray
from fasthclust._validation.components import principal_components
from fasthclust._validation.replicates import run_replicates

_CLOUDS = ("normal", "uniform")
_REPLICATES = 100
_MOST_COMPONENTS = 100
_FEWEST_OBSERVATIONS = 6
_CELLS_PER_STEP = 2**18  # Ctrl-C is heard between steps.


def lumpiness(
    values: FloatArray, random: np.random.Generator, n_jobs: int | None, threads: int | None, progress: Progress
) -> float:
    """By how many standard deviations Ward's clusters are tighter in the data than in a single cloud, or NaN.

    The gap's reference data has a covariance of its own in each replicate, and with many features that noise hides
    real clusters. These clouds have exactly the data's covariance, so only shape is compared. If the data is one
    Gaussian, its components are distributed as the Gaussian clouds' are, whatever the covariance. Uniform clouds
    stand for gradients, and the lesser of the two scores counts.
    """
    values = _without_repeats(values, threads)
    count = len(values)
    if count < _FEWEST_OBSERVATIONS:
        return np.nan
    points = principal_components(_normal_scores(values, random))[0][:, : min(count - 1, _MOST_COMPONENTS)]
    cloud = _Cloud(count, np.linalg.norm(points, axis=0), threads)
    simulated = run_replicates(cloud, _CLOUDS * _REPLICATES, random, n_jobs, progress, "Lumpiness")
    excess = np.reshape(simulated, (_REPLICATES, len(_CLOUDS))) - cloud.looseness(points)
    return float((excess.mean(axis=0) / np.maximum(excess.std(axis=0, ddof=1), 1e-9)).min())


def _normal_scores(values: FloatArray, random: np.random.Generator) -> FloatArray:
    """With ties in random order, so that skewed or discrete features do not pass for clusters."""
    from scipy.special import ndtri

    count, features = values.shape
    quantiles = ndtri((np.arange(count) + 0.5) / count)
    scores = random.random(values.shape)
    step = max(_CELLS_PER_STEP // count, 1)
    for begin in range(0, features, step):
        block, out = values[:, begin : begin + step], scores[:, begin : begin + step]
        out[:] = quantiles[np.lexsort((out, block), axis=0).argsort(axis=0)] * block.std(axis=0)
    return scores


def _without_repeats(values: FloatArray, threads: int | None) -> FloatArray:
    """A sample that was measured twice is no cluster. Among many features, others are about equally far apart."""
    tree = hclust(values, "single", "euclidean", threads=threads, progress=False)
    clusters = tree.cut(h=float(np.median(tree.height)) / 2, progress=False)
    return values[np.unique(clusters, return_index=True)[1]]


@dataclass(frozen=True)
class _Cloud:
    """Random points whose principal components have these `spreads`."""

    count: int
    spreads: FloatArray
    threads: int | None

    def __call__(self, law: str, random: np.random.Generator) -> float:
        points = getattr(random, law)(size=(self.count, len(self.spreads)))
        return self.looseness(np.linalg.qr(points - points.mean(axis=0))[0] * self.spreads)

    def looseness(self, points: FloatArray) -> float:
        """The mean log share of the sum of squares that 2 to 10 clusters leave."""
        # Only directions from the centre count, so that outliers do not.
        points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9 * self.spreads[0])
        heights = hclust(points, "ward.D2", "euclidean", threads=self.threads, progress=False).height
        squares = np.cumsum(heights**2)[::-1][: min(10, self.count // 3)]
        return float(np.log(np.maximum(squares[1:] / squares[0], 1e-12)).mean())
