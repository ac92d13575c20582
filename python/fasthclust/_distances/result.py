"""Labelled distances."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fasthclust._input import Labels, as_floats, label_list, per_observation
from fasthclust._input.labels import as_labels
from fasthclust._input.matrix import as_square, condensed_size


class Distances(NDArrayOperatorsMixin):
    """The dissimilarities between all pairs of some observations, as `dist` returns them.

    Arithmetic such as ``d**2``, ``np.sqrt(d)`` or ``(d + other) / 2`` keeps the labels, as it does in R.

    Parameters
    ----------
    values : array_like
        A condensed vector: the upper triangle row by row, as in SciPy, which is also the order of R's ``dist``.
    labels : sequence, optional
        One label for each observation.
    metric : str, optional
        The name of the metric.
    options : dict, optional
        The ``scale`` and the metric's options with which they were measured.

    Attributes
    ----------
    values, labels, metric, options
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

    def __init__(
        self,
        values: ArrayLike,
        labels: Labels = None,
        metric: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        if not (metric is None or isinstance(metric, str)):
            raise TypeError(f"metric is the name under which the values were measured, and cannot be {metric!r}.")
        if isinstance(values, Distances):
            labels = values.labels if labels is None else labels
            metric, options = metric or values.metric, options or values.options
        self.values = as_floats(values, "values")
        if self.values.ndim != 1:
            raise ValueError(
                f"values must be a condensed vector, but has shape {self.values.shape}. "
                'For a square matrix, use dist(matrix, "precomputed").'
            )
        self.n_observations = condensed_size(len(self.values))
        self.labels: Labels = as_labels(labels, self.n_observations)
        self.metric: str | None = metric
        self.options: dict[str, Any] = dict(options or {})

    def square(self) -> Any:
        """The full symmetric matrix: a data frame if the labels came from pandas, and otherwise an array."""
        return per_observation(as_square(self.values), self.labels, self.labels)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype) if copy else np.asarray(self.values, dtype=dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        outputs = keywords.pop("out", ())
        labelled = [item.labels for item in inputs if isinstance(item, Distances) and item.labels is not None]
        if any(label_list(labels, 0) != label_list(labelled[0], 0) for labels in labelled[1:]):
            raise ValueError("Distances can be combined only if they have the same labels in the same order.")
        # `d **= 2` makes a new object, since `values` may be the caller's own memory.
        if outputs and not isinstance(outputs[0], Distances):
            keywords["out"] = outputs
        operands = (item.values if isinstance(item, Distances) else item for item in inputs)
        result = getattr(ufunc, method)(*operands, **keywords)
        if method == "__call__" and ufunc.nout == 1 and result.shape == self.values.shape and result.dtype.kind == "f":
            return Distances(result, labelled[0] if labelled else None)
        return result

    def __repr__(self) -> str:
        return f"<Distances between {self.n_observations:,} observations{f', {self.metric}' if self.metric else ''}>"
