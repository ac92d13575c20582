"""Sends other packages' hierarchical clustering to fasthclust."""

from __future__ import annotations

import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple, Self

import numpy as np

from fasthclust import fastcluster, hierarchy
from fasthclust._input.kinds import is_pandas
from fasthclust._input.matrix import is_square, lone_triangle

# Each function below takes the arguments of an original by name. It raises one of these to leave the call to that.
_REFUSALS = (ValueError, TypeError, OverflowError, MemoryError, ImportError)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The original answers this differently.")


def _plain(data: Any, metric: Any = None) -> Any:
    """An array of real numbers. Masks, other array libraries and metric functions stay with the original."""
    _require(type(data) in (np.ndarray, np.memmap, list, tuple) or is_pandas(data, "DataFrame", "Series"))
    array = np.asarray(data)
    _require(array.dtype.kind in "biuf" and not callable(metric))
    _require(array.ndim == 1 or str(metric).lower() != "dice" or _is_binary(array))  # SciPy's reads counts as such.
    return array


def _is_binary(array: Any) -> bool:
    return bool(((array == 0) | (array == 1)).all())


def _unnamed(metric: Any) -> Any:
    """Under the default metric we refuse a table that looks like a distance matrix, so the original can warn of it."""
    return None if metric == "euclidean" else metric


def _unless_rounded_up(Z: Any, data: Any) -> Any:
    """We take a dissimilarity that is negative by a rounding error for 0, and the originals do not."""
    _require(data.ndim != 1 or Z[:, 2].all() or data.min() >= 0)
    return Z


def _scipy_linkage(y: Any, method: str, metric: Any, optimal_ordering: bool) -> Any:
    _require(not optimal_ordering)  # Ours is the true optimum, and SciPy's is not.
    y = _plain(y, metric)
    return _unless_rounded_up(hierarchy.linkage(y, method, _unnamed(metric), progress=False), y)


def _scipy_fclusterdata(X: Any, metric: Any, **others: Any) -> Any:
    return hierarchy.fclusterdata(_plain(X, metric), metric=_unnamed(metric), progress=False, **others)


def _scipy_cut_tree(Z: Any, n_clusters: Any, height: Any) -> Any:
    # SciPy miscounts under inversions, and when it is asked for several cuts of which one makes no merge.
    Z = _plain(Z)
    _require(Z.ndim == 2 and Z.shape[1] == 4 and (np.diff(Z[:, 2]) >= 0).all())
    clusters = hierarchy.cut_tree(Z, n_clusters, height, progress=False)
    _require((n_clusters is None and height is None) or clusters.max() < len(Z))
    return clusters


def _fastcluster_linkage(X: Any, method: str, metric: Any, preserve_input: bool) -> Any:
    X = _plain(X, metric)
    return _unless_rounded_up(fastcluster.linkage(X, method, _unnamed(metric), progress=False), X)


def _fastcluster_linkage_vector(X: Any, method: str, metric: Any, extraarg: Any) -> Any:
    return fastcluster.linkage_vector(_plain(X, metric), method, _unnamed(metric), extraarg, progress=False)


def _sklearn_tree(
    X: Any, connectivity: Any, n_clusters: Any, return_distance: bool, linkage: str = "ward", affinity: Any = None
) -> Any:
    from fasthclust.sklearn._trees import tree_fields

    X = _plain(X, affinity)
    if linkage == "single":  # It has formulas of its own there.
        _require(affinity != "braycurtis" and (affinity != "matching" or _is_binary(X)))
    if affinity == "precomputed":  # It takes the zeros of an empty triangle for distances.
        _require(is_square(X) and not lone_triangle(X))
    return tree_fields(X, linkage, _unnamed(affinity), connectivity, n_clusters, return_distance, None, False)


_ROUTES: dict[str, dict[str, Callable[..., Any]]] = {
    "scipy.cluster.hierarchy": {
        "linkage": _scipy_linkage,
        "fclusterdata": _scipy_fclusterdata,
        "cut_tree": _scipy_cut_tree,
    },
    "fastcluster": {"linkage": _fastcluster_linkage, "linkage_vector": _fastcluster_linkage_vector},
    "sklearn.cluster": {"ward_tree": _sklearn_tree, "linkage_tree": _sklearn_tree},
}


class _Patch(NamedTuple):
    namespace: dict[str, Any]
    name: str
    original: Any
    replacement: Any


_lock = threading.RLock()
_open: set[Acceleration] = set()
_applied: list[_Patch] = []


def _routed(original: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(original)

    @functools.wraps(original)
    def routed(*args: Any, **kwargs: Any) -> Any:
        if _open:  # A package that imported this function by name still holds it after the context has ended.
            try:
                call = signature.bind(*args, **kwargs)
                call.apply_defaults()
                return ours(**call.arguments)
            except _REFUSALS:
                pass
        return original(*args, **kwargs)

    return routed


def _patches() -> Iterator[_Patch]:
    for public, routes in _ROUTES.items():
        if find_spec(public.partition(".")[0]) is None:
            continue
        module = import_module(public)
        for name, ours in routes.items():
            original = getattr(module, name)
            replacement = _routed(original, ours)
            # Shorthands and estimators look it up where it is defined; scikit-learn's do so in a table of methods.
            home = vars(sys.modules[original.__module__])
            for namespace in (vars(module), home, home.get("_TREE_BUILDERS", {})):
                yield from (
                    _Patch(namespace, key, original, replacement)
                    for key, value in namespace.items()
                    if value is original
                )


class Acceleration:
    """What `accelerate` returns. It is a context manager, and `stop` does the same as leaving the context."""

    def stop(self) -> None:
        """Puts the originals back, unless another call to `accelerate` is still in force."""
        with _lock:
            _open.discard(self)
            while _applied and not _open:
                namespace, name, original, replacement = _applied.pop()
                if namespace.get(name) is replacement:
                    namespace[name] = original

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def accelerate() -> Acceleration:
    """Makes SciPy, fastcluster and scikit-learn cluster with fasthclust, so that the packages built on them gain too.

    It holds for all threads, until the end of the ``with`` block or until ``stop()`` is called on the result.
    A call that fasthclust would refuse, or answer differently on purpose, goes to the original.

    A module that has already run ``from scipy.cluster.hierarchy import linkage`` keeps the original. To be sure,
    call this before you import other packages.

    Examples
    --------
    >>> import fasthclust as fh
    >>> from scipy.cluster import hierarchy
    >>> with fh.accelerate():
    ...     hierarchy.linkage([[0], [1], [5]], "average")[:, 2]
    array([1. , 4.5])
    """
    acceleration = Acceleration()
    with _lock:
        if not _open:
            _applied.extend(list(_patches()))
            for patch in _applied:
                patch.namespace[patch.name] = patch.replacement
        _open.add(acceleration)
    return acceleration
