"""Classical multidimensional scaling."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._control import Progress, blas_threads
from fasthclust._distances import Metric, Source, as_source
from fasthclust._distances.stored import stored_distances
from fasthclust._input import Axis, FloatArray, Labels, as_table, chosen_matrix, per_observation
from fasthclust._input.arguments import whole_number
from fasthclust._validation.background import in_background

_LARGEST_DENSE = 800
_CELLS_PER_STEP = 2**20  # Ctrl-C is heard between steps.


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
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Coordinates:
    """Place observations so that their Euclidean distances approach the given ones, as R's ``cmdscale`` does.

    Parameters
    ----------
    data : Distances, condensed array or table
    k : int
        The number of axes. Only an axis with a positive eigenvalue exists, so there may be fewer.
    metric, of, scale, label_column, layer, use_rep, threads, progress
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
    data = chosen_matrix(data, layer, use_rep)
    k = whole_number(k, "k", 1)
    source = as_source(data, metric, of=of, scale=scale, label_column=label_column, threads=threads, progress=progress)
    if k >= source.size:
        raise ValueError(f"{source.size:,} observations have at most {source.size - 1:,} axes, but k is {k:,}.")
    return principal_coordinates(source, k, threads, progress)


def principal_coordinates(source: Source, k: int, threads: int | None, progress: Progress) -> Coordinates:
    """The leading axes, `k` at most."""
    is_narrow = source.table is not None and source.table.values.shape[1] <= _LARGEST_DENSE
    table = as_table(source.table) if is_narrow and source.metric == "euclidean" else None
    is_plain = table is not None and not table.has_missing
    if is_plain and table is not None and source.size > _LARGEST_DENSE:
        # The axes are the principal components, which need no distances.
        _core.require_memory(table.values.nbytes + 24.0 * source.size * k)
        centered = table.values - table.values.mean(axis=0)
        centered /= (unit := _largest(centered))
        with blas_threads(threads):
            products = in_background(lambda: centered.T @ centered, centered.size * centered.shape[1])
            values, vectors, total = _leading_eigenpairs(products, k, threads)
            points = in_background(lambda: centered @ vectors, centered.size * vectors.shape[1])
    else:
        # The distances and the square are held together. A full decomposition takes four squares more.
        _core.require_memory((44.0 if _is_decomposed_in_full(source.size, k) else 12.0) * source.size**2)
        products, unit = _inner_products(stored_distances(source, threads, progress).values, source.size)
        values, vectors, total = _leading_eigenpairs(products, k, threads)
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


def _is_decomposed_in_full(size: int, k: int) -> bool:
    return size <= max(_LARGEST_DENSE, 10 * k)


def _leading_eigenpairs(matrix: FloatArray, k: int, threads: int | None) -> tuple[FloatArray, FloatArray, float]:
    """Eigenvalues in falling order, the vectors of up to `k` positive ones, and the sum of the positive ones."""
    if _is_decomposed_in_full(len(matrix), k):
        with blas_threads(threads):
            values, vectors = in_background(lambda: np.linalg.eigh(matrix), len(matrix) ** 3)
    else:
        from scipy.sparse.linalg import eigsh

        with blas_threads(threads):
            values, vectors = eigsh(matrix, k, which="LA", v0=np.random.default_rng(0).normal(size=len(matrix)))
    values, vectors = values[::-1], vectors[:, ::-1]
    k = min(k, int(np.count_nonzero(values > 1e-12 * values[0])))
    return values, vectors[:, :k], max(np.trace(matrix), values[values > 0].sum())


def _inner_products(distances: FloatArray, n: int) -> tuple[FloatArray, float]:
    """Minus half the squared distances, with the means of the rows and the columns taken out, and their unit."""
    unit = _largest(distances)
    products = np.zeros((n, n))
    for row, above in enumerate(np.split(distances, np.cumsum(np.arange(n - 1, 1, -1)))):
        np.square(np.divide(above, unit, dtype=np.float64), out=products[row, row + 1 :])
    step = max(1, _CELLS_PER_STEP // n)
    blocks = [slice(begin, begin + step) for begin in range(0, n, step)]
    means = np.empty(n)
    for block in blocks:
        products[block, : block.stop] += products[: block.stop, block].T
        means[block] = products[block].mean(axis=1)
    offsets = means - means.mean() / 2
    for block in blocks:
        products[block] = (offsets[block, None] + offsets - products[block]) / 2
    return products, unit
