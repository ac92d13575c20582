"""Cophenetic distances, and correlations over all pairs of leaves that need no matrix of them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Source
from fasthclust._input import FloatArray


def distances(nodes: _core.Hierarchy, threads: int | None, progress: Progress) -> FloatArray:
    with Reporter(progress, "Cophenetic distances") as report:
        return nodes.cophenetic(thread_count(threads), report)


def correlation(nodes: _core.Hierarchy, source: Source, threads: int | None, progress: Progress) -> float:
    scores = standard_scores(nodes, nodes.heights())
    with source as dissimilarities, Reporter(progress, "Cophenetic correlation") as report:
        return bounded(nodes.correlate(scores, dissimilarities, thread_count(threads), report))


def pairs_joined(nodes: _core.Hierarchy) -> NDArray[np.int64]:
    left, right = nodes.sizes()[nodes.linkage()[:, :2].astype(np.intp)].T
    return np.asarray(left * right)


def standard_scores(nodes: _core.Hierarchy, values: FloatArray) -> FloatArray:
    """The values of the merges with mean 0 and a sum of squares of 1 over the pairs that they join.

    A correlation is then a sum of products. Values that are all equal, or not all finite, give NaN.
    """
    if not -np.inf < values.min() < values.max() < np.inf:
        return np.full(len(values), np.nan)
    pairs = pairs_joined(nodes)
    scores: FloatArray = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
    scores -= scores[-1]
    scores -= (pairs * scores).sum() / pairs.sum()
    scores /= np.sqrt((pairs * scores**2).sum())
    return scores


def pair_ranks(nodes: _core.Hierarchy) -> FloatArray:
    """The mid-rank of each merge's pairs among all pairs: by height, or by row if the tree has inversions."""
    steps = np.arange(nodes.leaves - 1) if nodes.has_inversions else np.unique(nodes.heights(), return_inverse=True)[1]
    tied = np.bincount(steps, pairs_joined(nodes))
    return np.asarray((np.cumsum(tied) - tied / 2)[steps])


def bounded(correlation: float) -> float:
    return float(np.clip(correlation, -1, 1))
