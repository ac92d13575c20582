"""The names and options of the metrics."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from fasthclust import _core
from fasthclust._distances.rescaling import rescale
from fasthclust._distances.weights import inverse_covariance, join_weights, variances, whiten
from fasthclust._input import FloatArray, Table

Metric: TypeAlias = str | Callable[..., Any] | None

# The default in signatures that must show "euclidean". It is an object of its own, so that `metric is UNNAMED`
# tells it from a metric that the caller named. scikit-learn allows only a plain str there.
UNNAMED = "".join(["euclid", "ean"])

_ALIASES = {
    "braycurtis": (),
    "canberra": (),
    "chebyshev": ("maximum", "chebychev", "cheby", "cheb", "ch"),
    "cityblock": ("manhattan", "l1", "cblock", "cb", "c"),
    "correlation": ("pearson", "co"),
    "cosine": ("cos",),
    "dice": (),
    "euclidean": ("l2", "euclid", "eu", "e"),
    "hamming": ("matching", "hamm", "ha", "h"),
    "jaccard": ("binary", "jacc", "ja", "j"),
    "jensenshannon": ("js",),
    "mahalanobis": ("mahal", "mah"),
    "minkowski": ("pnorm", "mi", "m"),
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
    if name not in ("seuclidean", "mahalanobis")
}

# R takes any start of these that is unique.
_R_NAMES = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski", "pearson", "spearman")

# Every other metric takes w alone.
_OPTIONS = {"minkowski": ("p", "w"), "seuclidean": ("V",), "mahalanobis": ("VI",), "jensenshannon": (), "spearman": ()}

_POWERS = {1.0: "cityblock", 2.0: "euclidean", math.inf: "chebyshev"}
_SCALED_UP_FOR_GAPS = {"euclidean", "sqeuclidean", "seuclidean", "cityblock", "minkowski", "canberra"}
_EXACT_TIES_UP_TO = 30_000  # rows


def completed(start: Any, names: Collection[str]) -> Any:
    """The only one of `names` that begins with `start`, as R matches arguments; otherwise `start` itself."""
    if not isinstance(start, str) or start in names:
        return start
    matches = [name for name in names if name.startswith(start)]
    return matches[0] if len(matches) == 1 else start


def r_spelling(metric: Metric) -> Metric:
    """One of R's abbreviations in full, and any other metric as it is."""
    if not isinstance(metric, str) or (full := str(completed(metric, _R_NAMES))) == metric:
        return metric
    if _NAMES.get(metric, _NAMES[full]) != _NAMES[full]:
        raise ValueError(f"metric={metric!r} means {full} in R and {_NAMES[metric]} in SciPy. Write it in full.")
    return full


def is_metric_name(metric: str) -> bool:
    return metric.lower() in _NAMES


def metric_name(metric: str | None) -> str:
    """The main name of a metric."""
    if metric is None:
        return "euclidean"
    if not isinstance(metric, str):
        raise TypeError(f"metric must be a name or a callable, not {metric!r}.")
    if (name := _NAMES.get(metric.lower())) is None:
        raise ValueError(f"Unknown metric {metric!r}. Choose from: {', '.join(_ALIASES)}; or pass a callable.")
    return name


def native_metric(
    table: Table, name: str, options: Mapping[str, Any], like_r: bool, threads: int
) -> _core.Dissimilarities:
    """The core's metric `name` over a table."""
    options = options and _known_options(name, options)
    weights = join_weights(options["w"], table, "w", allow_zero=True) if "w" in options else None
    power = _power(options["p"]) if "p" in options else 2.0
    spread = None
    if name == "minkowski":
        name = _POWERS.get(power, name)
    if table.has_missing:
        if name in ("mahalanobis", "jensenshannon"):
            incomplete = table.name(np.isnan(table.values).any(axis=1))
            raise ValueError(
                f"{name} cannot leave out missing values, which are in {incomplete}. "
                "Drop or impute them. With scale=True a constant feature counts as missing."
            )
        if name not in _SCALED_UP_FOR_GAPS:
            table, weights = _without_empty_features(table, weights)
        elif name in ("euclidean", "sqeuclidean") and weights is None and len(table.values) > _EXACT_TIES_UP_TO:
            table = _stretched_over_empty_features(table)

    has_ties = name in ("minkowski", "mahalanobis", "jensenshannon") and _core.has_few_values(table.values)
    if name == "seuclidean":
        table, spread = variances(table, options.get("V"))
        if table.has_missing:
            name, weights, spread = "euclidean", 1 / spread, None
    elif name == "mahalanobis":
        table, matrix = inverse_covariance(table, options.get("VI"))
        if has_ties:
            spread = np.ascontiguousarray(matrix.T)
        else:
            table, name = whiten(table, matrix, threads), "euclidean"
    elif name == "chebyshev" and weights is not None:
        weights = np.sign(weights)
    elif name == "canberra" and like_r:
        name = "canberra_r"

    values, exponent = rescale(table, name)
    if weights is None and table.has_missing:
        weights = np.ones(values.shape[1])
    return _core.metric(values, name, weights, spread, table.has_missing, power, has_ties, exponent, threads)


def _known_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    known = _OPTIONS.get(name, ("w",))
    given = {key: value for key, value in options.items() if value is not None}
    for key in given:
        if key not in known:
            raise TypeError(f"Unexpected argument {key!r}: the options of {name} are {', '.join(known) or 'none'}.")
    return given


def _power(p: Any) -> float:
    if not (isinstance(p, Real) and float(p) > 0):
        raise ValueError(f"p must be a number greater than 0, not {p!r}.")
    return float(p)


def _without_empty_features(table: Table, weights: FloatArray | None) -> tuple[Table, FloatArray | None]:
    """Drops the features that every row lacks, which may leave a table that the faster paths can take."""
    missing = np.isnan(table.values)
    kept = ~missing.all(axis=0)
    if kept.all():
        return table, weights
    values = np.compress(kept, table.values, axis=1)
    table = table._replace(values=values, feature_labels=None, has_missing=bool((missing & kept).any()))
    return table, None if weights is None else weights[kept]


def _stretched_over_empty_features(table: Table) -> Table:
    """The same Euclidean distances up to rounding, so that constant features do not cost a large table its tree."""
    reduced, _ = _without_empty_features(table, None)
    if reduced.has_missing:
        return table
    return reduced.holding(reduced.values * math.sqrt(table.values.size / reduced.values.size))
