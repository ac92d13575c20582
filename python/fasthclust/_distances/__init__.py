"""Dissimilarities between observations, computed or given."""

from fasthclust._distances.functions import dist, pdist
from fasthclust._distances.metrics import (
    PLAIN_METRICS,
    UNNAMED,
    Metric,
    completed,
    is_metric_name,
    metric_name,
    r_spelling,
)
from fasthclust._distances.result import Distances
from fasthclust._distances.source import Source, as_source

__all__ = [
    "PLAIN_METRICS",
    "UNNAMED",
    "Distances",
    "Metric",
    "Source",
    "as_source",
    "completed",
    "dist",
    "is_metric_name",
    "metric_name",
    "pdist",
    "r_spelling",
]
