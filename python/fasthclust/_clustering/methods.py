"""The names of the linkage methods, in SciPy, in R and in the core. Those of the metrics are in `_distances.names`."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from fasthclust._distances.names import completed

METHODS = ("single", "complete", "average", "weighted", "ward", "centroid", "median")
GEOMETRIC_METHODS = ("ward", "centroid", "median")


class RMethod(NamedTuple):
    """A method of `hclust`: its name in full, and the core's name for it on each kind of input."""

    name: str
    on_dissimilarities: str
    on_observations: str


_R_METHODS = {
    method.name: method
    for method in (
        RMethod("single", "single", "single"),
        RMethod("complete", "complete", "complete"),
        RMethod("average", "average", "average"),
        RMethod("mcquitty", "weighted", "weighted"),
        RMethod("weighted", "weighted", "weighted"),
        RMethod("ward.D", "ward.D", "ward.D"),
        RMethod("ward.D2", "ward", "ward"),
        RMethod("centroid", "centroid.D", "centroid"),
        RMethod("median", "median.D", "median"),
    )
}


def check_method(method: Any, known: Collection[str] = METHODS) -> None:
    """Refuses a name that is not among those `known`, by default SciPy's, which are also the core's."""
    if not isinstance(method, str) or method not in known:
        raise ValueError(f"Invalid method {method!r}. Choose from: {', '.join(known)}.")


def r_method(method: Any) -> RMethod:
    """The method of `hclust` that has this name, or whose name alone starts so."""
    if isinstance(method, str) and method == "ward":
        raise ValueError(
            'method="ward" means different things in R and in SciPy. Use "ward.D2" for Ward\'s criterion, which is '
            'SciPy\'s "ward", or "ward.D" for what R once called "ward", which does not square the distances.'
        )
    name = completed(method, _R_METHODS)
    check_method(name, _R_METHODS)
    return _R_METHODS[name]
