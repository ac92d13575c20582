"""Spearman distances over resampled features, without sorting again."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import FloatArray

# Sums of products of doubled ranks reach the cube of the draws, and are exact, in any order, up to this many.
MOST_DRAWS = 200_000


class SortedRows(NamedTuple):
    """The rows of a complete table, each sorted, laid end to end.

    `order` holds the feature at each place. A value's ties fill the places from `begins` up to `ends`, which are
    indexed by feature and then by row.
    """

    order: NDArray[np.intp]
    begins: NDArray[np.intp]
    ends: NDArray[np.intp]

    @classmethod
    def of(cls, values: FloatArray) -> SortedRows:
        order = values.argsort(axis=1)
        rows = list(zip(np.take_along_axis(values, order, axis=1), values, strict=True))
        starts = values.shape[1] * np.arange(len(values))
        begins, ends = (
            starts + np.column_stack([np.searchsorted(*row, side=side) for row in rows]) for side in ("left", "right")
        )
        return cls(order.ravel(), begins, ends)

    def distances(self, draw: NDArray[Any]) -> FloatArray:
        """The condensed distances over the drawn features, with NaN for a row that is constant in them."""
        features, count = self.begins.shape
        copies = np.bincount(draw, minlength=features)
        drawn = np.flatnonzero(copies)
        below = np.zeros(len(self.order) + 1, dtype=np.intp)
        np.cumsum(copies.take(self.order), out=below[1:])
        # A rank is midway between the draws below a value and those up to it. These are doubled and centred.
        sums = below.take(self.begins.take(drawn, axis=0))
        sums += below.take(self.ends.take(drawn, axis=0))
        ranks = sums - len(draw) * (2.0 * np.arange(count) + 1)
        products = (ranks * copies[drawn, None].astype(float)).T @ ranks
        with np.errstate(invalid="ignore"):
            correlations = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
        return np.asarray(np.maximum(1 - correlations[~np.tri(count, dtype=bool)], 0))
