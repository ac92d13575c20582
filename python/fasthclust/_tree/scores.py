"""Values of the merges, standardised over the pairs of leaves that each merge joins."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input import FloatArray


def pairs_joined(nodes: _core.Hierarchy) -> NDArray[np.int64]:
    sizes = nodes.sizes()
    # Each child of a merge pairs its leaves with the rest of the merge's.
    rows = nodes.parents()[:-1] - nodes.leaves
    pairs = np.empty(nodes.leaves - 1, dtype=np.int64)
    pairs[rows] = sizes[:-1] * (sizes[nodes.leaves :][rows] - sizes[:-1])
    return pairs


def standard_scores(nodes: _core.Hierarchy, values: FloatArray) -> FloatArray:
    """With mean 0 and a sum of squares of 1 over the pairs, so that a correlation is a sum of products.

    Values that are all equal have no correlation with anything, and give NaN.
    """
    if values.min() == values.max():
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
