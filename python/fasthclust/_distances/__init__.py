"""Dissimilarities between observations, computed or given."""

from fasthclust._distances.functions import dist, pdist
from fasthclust._distances.names import PLAIN_METRICS, Metric, is_metric_name, metric_name
from fasthclust._distances.result import Distances
from fasthclust._distances.source import Source, as_source
from fasthclust._distances.tables import holds_observations

__all__ = [
    "PLAIN_METRICS",
    "Distances",
    "Metric",
    "Source",
    "as_source",
    "dist",
    "holds_observations",
    "is_metric_name",
    "metric_name",
    "pdist",
]
