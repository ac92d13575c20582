"""Labelled distances."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fasthclust import _core
from fasthclust._input import Labels, as_floats, per_observation
from fasthclust._input.labels import as_labels
from fasthclust._input.matrix import condensed_size


class Distances:
    """The dissimilarities between all pairs of some observations, as `dist` returns them.

    Parameters
    ----------
    values : array_like
        A condensed vector: the upper triangle row by row, as in SciPy, which is also the order of R's ``dist``.
    labels : sequence, optional
        One label for each observation.
    metric : str, optional
        The name of the metric.

    Attributes
    ----------
    values, labels, metric
        As given. ``numpy.asarray`` gives the values too.
    n_observations : int

    Examples
    --------
    >>> import fasthclust as fh
    >>> fh.Distances([3.0, 4.0, 5.0], labels=["a", "b", "c"]).square()
    array([[0., 3., 4.],
           [3., 0., 5.],
           [4., 5., 0.]])
    """

    def __init__(self, values: ArrayLike, labels: Labels = None, metric: str | None = None) -> None:
        self.values = as_floats(values, "values")
        if self.values.ndim != 1:
            raise ValueError(
                f"values must be a condensed vector, but has shape {self.values.shape}. "
                'To cluster a square matrix, pass it to hclust with metric="precomputed".'
            )
        self.n_observations = condensed_size(len(self.values))
        self.labels = as_labels(labels, self.n_observations)
        self.metric = metric

    def square(self) -> Any:
        """The full symmetric matrix: a data frame if the labels came from pandas, and otherwise an array."""
        from scipy.spatial.distance import squareform

        _core.require_memory(float(self.values.itemsize) * self.n_observations**2)
        return per_observation(squareform(self.values), self.labels, self.labels)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype) if copy else np.asarray(self.values, dtype=dtype)

    def __repr__(self) -> str:
        return f"<Distances between {self.n_observations:,} observations{f', {self.metric}' if self.metric else ''}>"
