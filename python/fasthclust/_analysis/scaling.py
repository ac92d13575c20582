"""Classical multidimensional scaling."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._control import Progress
from fasthclust._distances import Distances, Metric, Source, as_source
from fasthclust._distances.stored import stored_distances
from fasthclust._input import Axis, FloatArray, Labels, as_table, per_observation
from fasthclust._validation.groups import whole_number

# Up to this size a full decomposition is over before Ctrl-C would be missed.
_LARGEST_DENSE = 800


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The result of `mds`.

    Attributes
    ----------
    points : ndarray or DataFrame
        A row for each observation. The sign of each axis makes its largest coordinate positive.
    eigenvalues : ndarray
        In falling order: all of them for up to 800 observations, and otherwise the leading ones.
        Negative ones show that the distances are not Euclidean.
    explained : ndarray
        Each axis's share of the sum of the positive eigenvalues. Above 800 observations the trace stands in for
        that sum, which is exact for Euclidean distances and overstates the shares for others.
    labels : sequence or None
    """

    points: Any
    eigenvalues: FloatArray
    explained: FloatArray
    labels: Labels


def mds(
    data: Any,
    k: int = 2,
    metric: Metric = None,
    *,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Coordinates:
    """Place observations so that their Euclidean distances approach the given ones, as R's ``cmdscale`` does.

    Parameters
    ----------
    data : Distances, condensed array or table
    k : int
        The number of axes. Only an axis with a positive eigenvalue exists, so there may be fewer.
    metric, of, scale, label_column, threads, progress
        As in `hclust`.

    References
    ----------
    Gower (1966). Some distance properties of latent root and vector methods used in multivariate analysis.
    Biometrika 53:325.

    Examples
    --------
    >>> mds([3.0, 9.0, 6.0], k=1).points.round(6)
    array([[-4.],
           [-1.],
           [ 5.]])
    """
    k = whole_number(k, "k", 1)
    source = as_source(data, metric, of=of, scale=scale, label_column=label_column, threads=threads, progress=progress)
    if k >= source.size:
        raise ValueError(f"{source.size:,} observations have at most {source.size - 1:,} axes, but k is {k:,}.")
    return principal_coordinates(source, k, threads, progress)


def principal_coordinates(source: Source, k: int, threads: int | None, progress: Progress) -> Coordinates:
    """The leading axes, `k` at most."""
    table = as_table(source.table) if source.table and source.metric == "euclidean" else None
    is_plain = table is not None and not table.has_missing
    if is_plain and table is not None and table.values.shape[1] <= _LARGEST_DENSE < source.size:
        # The axes are the principal components, which need no distances.
        _core.require_memory(table.values.nbytes)
        centered = table.values - table.values.mean(axis=0)
        centered /= (unit := _largest(centered))
        values, vectors, total = _leading_eigenpairs(centered.T @ centered, k)
        points = centered @ vectors
    else:
        distances = stored_distances(source, threads, progress)
        values, vectors, total = _leading_eigenpairs(_inner_products(distances, unit := _largest(distances.values)), k)
        points = vectors * np.sqrt(values[: vectors.shape[1]])
    k = points.shape[1]
    points *= unit * np.sign(points[np.abs(points).argmax(axis=0), np.arange(k)])
    labelled = per_observation(points, source.labels, [f"PC{axis + 1}" for axis in range(k)])
    with np.errstate(over="ignore"):
        return Coordinates(labelled, values * unit * unit, values[:k] / total, source.labels)


def _largest(values: FloatArray) -> float:
    """A unit in which the values can be squared."""
    if (largest := float(max(values.max(), -values.min()))) == 0:
        raise ValueError("All the distances are 0, so the observations have no coordinates.")
    return largest


def _leading_eigenpairs(matrix: FloatArray, k: int) -> tuple[FloatArray, FloatArray, float]:
    """Eigenvalues in falling order, the vectors of up to `k` positive ones, and the sum of the positive ones."""
    if len(matrix) <= max(_LARGEST_DENSE, 2 * k):
        values, vectors = np.linalg.eigh(matrix)
    else:
        from scipy.sparse.linalg import eigsh

        values, vectors = eigsh(matrix, k, which="LA", v0=np.random.default_rng(0).normal(size=len(matrix)))
    values, vectors = values[::-1], vectors[:, ::-1]
    k = min(k, int(np.count_nonzero(values > 1e-12 * values[0])))
    return values, vectors[:, :k], max(np.trace(matrix), values[values > 0].sum())


def _inner_products(distances: Distances, unit: float) -> FloatArray:
    """Minus half the squared distances, in this unit, with the means of the rows and the columns taken out."""
    n = distances.n_observations
    products = Distances(distances.values.astype(np.float64, copy=False)).square()
    step = max(1, 2**20 // n)
    blocks = [products[begin : begin + step] for begin in range(0, n, step)]
    means = np.concatenate([np.square(np.divide(block, unit, out=block), out=block).mean(axis=1) for block in blocks])
    offsets = means - means.mean() / 2
    for index, block in enumerate(blocks):
        block[:] = (offsets[index * step : (index + 1) * step, None] + offsets - block) / 2
    return np.asarray(products)
