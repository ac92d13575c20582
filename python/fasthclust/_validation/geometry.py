"""The points that a continuous metric sees."""

from __future__ import annotations

import numpy as np

from fasthclust._distances import Metric, metric_name
from fasthclust._input import FloatArray

_BY_SHAPE = ("correlation", "spearman", "bicor", "cosine")
_BY_LENGTH = ("euclidean", "sqeuclidean", "seuclidean", "mahalanobis", "minkowski", "cityblock", "chebyshev", "")


def is_continuous(metric: Metric) -> bool:
    return metric_name(metric) in _BY_SHAPE + _BY_LENGTH


def near_one(values: FloatArray, metric: Metric) -> FloatArray:
    """In units that can be squared, unless the metric is a function, which may depend on them."""
    return values if callable(metric) else np.asarray(np.ldexp(values, -np.frexp(np.nanmax(np.abs(values)))[1]))


def as_measured(values: FloatArray, metric: Metric) -> FloatArray:
    """Centred points without what the metric is blind to, such as the level and the spread of a row."""
    name = metric_name(metric)
    if name == "spearman":
        from scipy.stats import rankdata

        values = rankdata(values, axis=1)
    if name in _BY_SHAPE:
        values = values if name == "cosine" else values - values.mean(axis=1, keepdims=True)
        values = values / np.linalg.norm(values, axis=1, keepdims=True)
    centred = values - values.mean(axis=0)
    return np.asarray(centred / np.maximum(centred.std(axis=0), 1e-300) if name == "seuclidean" else centred)
