"""The names of the metrics, in SciPy and in R."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, TypeAlias

# None stands for Euclidean distances that the caller has not asked for by name.
Metric: TypeAlias = str | Callable[..., Any] | None

_ALIASES = {
    "bicor": (),
    "braycurtis": (),
    "canberra": (),
    "chebyshev": ("maximum", "chebychev", "cheby", "cheb", "ch"),
    "cityblock": ("manhattan", "l1", "cblock", "cb", "c"),
    "correlation": ("pearson", "co"),
    "cosine": ("cos",),
    "dice": (),
    "euclidean": ("l2", "euclid", "eu", "e"),
    "gower": (),
    "hamming": ("matching", "hamm", "ha", "h"),
    "haversine": (),
    "jaccard": ("binary", "jacc", "ja", "j"),
    "jensenshannon": ("js",),
    "mahalanobis": ("mahal", "mah"),
    "minkowski": ("pnorm", "mi", "m"),
    "nan_euclidean": (),
    "rogerstanimoto": (),
    "russellrao": (),
    "seuclidean": ("se", "s"),
    "sokalsneath": (),
    "spearman": (),
    "sqeuclidean": ("sqeuclid", "sqe"),
    "yule": (),
}
_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in (name, *aliases)}

# The core's name for each metric that, without options, needs nothing estimated from the table.
PLAIN_METRICS: dict[Metric, str] = {
    alias: "euclidean" if name == "minkowski" else name
    for alias, name in ((None, "euclidean"), *_NAMES.items())
    if name not in ("seuclidean", "mahalanobis", "gower", "haversine", "nan_euclidean")
}

# R takes any start of these that is unique.
_R_NAMES = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski", "pearson", "spearman")


def completed(start: Any, names: Collection[str]) -> Any:
    """The only one of `names` that begins with `start`, as R matches arguments; otherwise `start` itself."""
    if not isinstance(start, str) or start in names:
        return start
    matches = [name for name in names if name.startswith(start)]
    return matches[0] if len(matches) == 1 else start


def spelled_out(metric: str | None, like_r: bool) -> str:
    """A metric's name as results record it: as it was written, but with R's abbreviations in full."""
    if metric is None:
        return "euclidean"
    name, full = metric_name(metric), str(completed(metric, _R_NAMES))
    if full == metric or not like_r:
        return metric
    if name != _NAMES[full]:
        raise ValueError(f"metric={metric!r} means {full} in R and {name} in SciPy. Write it in full.")
    return full


def is_metric_name(metric: str) -> bool:
    return _main_name(metric) is not None


def metric_name(metric: Metric) -> str:
    """The main name of a metric, from any alias or abbreviation. A function has the empty name."""
    if metric is None:
        return "euclidean"
    if callable(metric):
        return ""
    if not isinstance(metric, str):
        raise TypeError(f"metric must be a name or a callable, not {metric!r}.")
    if (name := _main_name(metric)) is None:
        raise ValueError(f"Unknown metric {metric!r}. Choose from: {', '.join(_ALIASES)}; or pass a callable.")
    return name


def _main_name(metric: str) -> str | None:
    return _NAMES.get(metric.lower()) or _NAMES.get(completed(metric, _R_NAMES))
