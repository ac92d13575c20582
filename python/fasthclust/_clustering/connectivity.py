"""Linkage along the edges of a graph."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Source
from fasthclust._input import FloatArray
from fasthclust._input.graphs import read_connectivity

_METHODS = ("single", "complete", "average", "ward", "ward.D")


class ConnectedLinkage(NamedTuple):
    Z: FloatArray
    components: int  # of the graph


def along_edges(
    source: Source,
    method: str,
    connectivity: Any,
    *,
    like_sklearn: bool = False,
    threads: int | None,
    progress: Progress,
) -> ConnectedLinkage:
    """Merges only clusters that have an edge between them, by one of the core's methods.

    `like_sklearn` completes the graph as scikit-learn does, and puts the two nodes of a merge in its order.
    """
    if method not in _METHODS:
        raise ValueError(
            f"connectivity= applies to Ward, single, complete and average linkage, not to {method.removesuffix('.D')}."
        )
    rows: ArrayLike
    columns: ArrayLike
    is_path = isinstance(connectivity, str)
    if is_path:
        if connectivity != "adjacent":
            raise ValueError(f'connectivity must be a matrix, a function or "adjacent", not {connectivity!r}.')
        rows, columns = np.arange(source.size - 1), np.arange(1, source.size)
    else:
        if callable(connectivity):
            if source.table is None:
                raise ValueError("A connectivity function needs observations. With dissimilarities, pass its matrix.")
            connectivity = connectivity(source.table.values.copy())
        rows, columns, _ = read_connectivity(connectivity, source.size, source.labels)
    oriented = is_path or (like_sklearn and method == "single")
    with source as native, Reporter(progress, "Clustering") as report:
        found = _core.linkage_along_edges(
            native, method, rows, columns, like_sklearn, oriented, thread_count(threads), report
        )
    return ConnectedLinkage(*found)
