"""Recognises a matrix of pairs where a table of observations is expected."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._input.kinds import is_sparse
from fasthclust._input.matrix import VISIBLE, aligned, asymmetry, is_square, largest, lone_triangle
from fasthclust._input.table import Numbers

_MOST_SAMPLED = 256  # rows, and the same columns
# Mirrored entries of independent data differ by a third of their summed distances from the diagonal, or more.
_ROUGHLY = 0.15


def refuse_matrix(numbers: Numbers, threads: int, *, any_kind: bool) -> None:
    """Refuses what looks like a distance matrix, or with `any_kind` like any matrix of pairs."""
    if is_sparse(numbers.values):
        _refuse_graph(numbers.values, any_kind=any_kind)
    elif kind := matrix_kind(numbers, threads, any_kind=any_kind):
        raise ValueError(
            f"The data looks like {kind}, and no metric is named. To cluster by its entries, pass dissimilarities "
            'with metric="precomputed", as in linkage(D, method, metric="precomputed"). Similarities s must first '
            "become 1 - s, or 100 - s for percentages, and an array D whose two triangles disagree (D + D.T) / 2. "
            'To cluster its rows as observations, pass metric="euclidean".'
        )


def matrix_kind(numbers: Numbers, threads: int, *, any_kind: bool = True) -> str | None:
    """What a table resembles, in words, or None for ordinary observations."""
    if not is_square(numbers.values):
        return None
    if (kind := _kind_as_laid_out(numbers.values, threads, any_kind)) or not any_kind:
        return kind
    try:
        values, _ = aligned(numbers, "rows")  # Sorting the rows of a frame leaves its columns as they were.
    except ValueError:  # Labels repeat.
        return None
    return None if values is numbers.values else _kind_as_laid_out(values, threads, any_kind)


def _kind_as_laid_out(values: NDArray[Any], threads: int, any_kind: bool) -> str | None:
    if _looks_like_distances(values, threads):
        return "a distance matrix: it is square, symmetric and non-negative, with a zero diagonal"
    if not any_kind or len(values) < 3:
        return None
    chosen = np.unique(np.linspace(0, len(values) - 1, _MOST_SAMPLED).astype(np.intp))
    sample = values[np.ix_(chosen, chosen)].astype(np.float64)
    sample[np.isinf(sample)] = np.nan
    sample /= largest(sample) or 1
    above, below = np.triu_indices(len(sample), 1)
    ones, others, diagonal = sample[above, below], sample[below, above], sample.diagonal()
    is_level = not (np.fmax.reduce(diagonal) - np.fmin.reduce(diagonal) > VISIBLE)
    is_half_filled = 2 * np.count_nonzero(np.nan_to_num(np.r_[ones, others])) > len(ones)
    # A triangle may lack its diagonal, as when R prints it. Only in a few rows can zeros fall so by chance.
    if is_half_filled and (is_level or len(sample) > 4 or np.isnan(sample).any()) and lone_triangle(sample):
        return "one triangle of a distance matrix"
    both = ~np.isnan(ones + others)
    if 2 * both.sum() < len(both) or not np.fmax.reduce(sample, axis=None) > np.fmin.reduce(sample, axis=None):
        return None
    gaps = np.abs(ones - others)[both]
    offsets = sample - np.nan_to_num(diagonal)[:, np.newaxis]
    reach = (np.abs(offsets[above, below]) + np.abs(offsets[below, above]))[both]
    # In a few rows, the diagonal can hold the least or the greatest values by chance.
    is_extreme = (is_level or len(sample) > 4) and not ((offsets < 0).any() and (offsets > 0).any())
    if gaps.sum() < (_ROUGHLY if is_extreme else VISIBLE) * reach.sum():
        return "a matrix of distances or similarities: it is square, and symmetric or nearly so"
    return None


def _looks_like_distances(values: NDArray[Any], threads: int) -> bool:
    """Whether a square array is symmetric and non-negative, with a zero or NaN diagonal, all but for rounding."""
    if (np.abs(values.diagonal()) > VISIBLE * largest(values[0])).any():
        return False
    gap, i, _ = asymmetry(values, threads)
    return gap <= VISIBLE * largest(values[i]) and -float(np.fmin.reduce(values, axis=None)) <= VISIBLE * largest(
        values[0]
    )


def _refuse_graph(matrix: Any, *, any_kind: bool) -> None:
    """Refuses what looks like distances, or with `any_kind` like any graph, if it is square."""
    if matrix.shape[0] != matrix.shape[1]:
        return
    rows = matrix.tocsr(copy=True)
    signs = (not rows.diagonal().any(), (rows != rows.T).nnz == 0)
    if any(signs) if any_kind else all(signs):
        raise ValueError(
            "The sparse data looks like a distance matrix or a graph. If it lists the distances of the close pairs, "
            'pass metric="precomputed", and to hclust or linkage also absent=. To cluster its rows as observations, '
            'pass metric="euclidean".'
        )
