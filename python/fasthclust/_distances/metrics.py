"""A named metric and its options as the core's dissimilarities."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._distances.mahalanobis import mahalanobis_points
from fasthclust._distances.rescaling import rescale
from fasthclust._distances.weights import join_weights, variances
from fasthclust._input import FloatArray, Table

# Every other metric takes w alone.
_OPTIONS = {
    "minkowski": ("p", "w"),
    "seuclidean": ("V",),
    "mahalanobis": ("VI",),
    "jensenshannon": (),
    "spearman": (),
    "bicor": (),
    "haversine": (),
}

_POWERS = {1.0: "cityblock", 2.0: "euclidean", math.inf: "chebyshev"}
_SCALED_UP_FOR_GAPS = {"euclidean", "sqeuclidean", "seuclidean", "cityblock", "minkowski", "canberra"}
_EXACT_TIES_UP_TO = 65_536  # rows


def native_metric(
    table: Table, name: str, options: Mapping[str, Any], like_r: bool, threads: int, only_order: bool
) -> _core.Dissimilarities:
    """The core's metric `name` over a table. `only_order` says that its distances are compared, but never added."""
    options = options and known_options(name, options)
    weights = join_weights(options["w"], table, "w", allow_zero=True) if "w" in options else None
    power = _power(options["p"]) if "p" in options else 2.0
    spread = None
    name = plainest_name(name, options)
    if name == "haversine":
        _require_radians(table)
    if table.has_missing:
        if name in ("mahalanobis", "jensenshannon", "haversine"):
            incomplete = table.name(np.isnan(table.values).any(axis=1))
            raise ValueError(
                f"{name} cannot leave out missing values, which are in {incomplete}. "
                "Drop or impute them. With scale=True a constant feature counts as missing."
            )
        if name not in _SCALED_UP_FOR_GAPS:
            table, weights = _without_empty_features(table, weights)
        elif name in ("euclidean", "sqeuclidean") and weights is None and len(table.values) > _EXACT_TIES_UP_TO:
            table = _stretched_over_empty_features(table)

    has_ties = name in ("minkowski", "jensenshannon") and _core.has_few_values(table.values)
    if name == "seuclidean":
        table, spread = variances(table, options.get("V"))
        if table.has_missing:
            name, weights, spread = "euclidean", 1 / spread, None
    elif name == "mahalanobis":
        table, spread = mahalanobis_points(table, options.get("VI"), only_order, threads)
        name = "euclidean" if spread is None else name
    elif name == "chebyshev" and weights is not None:
        weights = np.sign(weights)
    elif name == "canberra" and like_r:
        name = "canberra_r"

    values, exponent = rescale(table, name)
    if weights is None and table.has_missing:
        weights = np.ones(values.shape[1])
    return _core.metric(values, name, weights, spread, table.has_missing, power, has_ties, exponent, threads)


def plainest_name(name: str, options: Mapping[str, Any]) -> str:
    """The metric that this one comes to under its known options."""
    if name == "minkowski":
        return _POWERS.get(_power(options.get("p", 2)), name)
    return "euclidean" if name == "nan_euclidean" else name


def known_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    known = _OPTIONS.get(name, ("w",))
    for key, value in options.items():
        if key not in known and (value is not None or key not in ("p", "w", "V", "VI")):
            raise TypeError(f"Unexpected argument {key!r}: the options of {name} are {', '.join(known) or 'none'}.")
    return {key: value for key, value in options.items() if value is not None}


def _require_radians(table: Table) -> None:
    if table.values.shape[1] != 2:
        raise ValueError(
            f"haversine needs two features, latitude and longitude, but there are {table.values.shape[1]:,}."
        )
    if (beyond := (np.abs(table.values) > 2 * math.pi).any(axis=1)).any():
        raise ValueError(
            f"haversine takes radians, but there are angles beyond a full turn in {table.name(beyond)}. "
            "If they are degrees, pass np.radians(data)."
        )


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
