"""What the core asks of an engine, and the record of what an engine already holds."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core

Ints: TypeAlias = NDArray[np.integer[Any]]
# The codes of some clusters, as records, and a row of bytes for each.
Rows: TypeAlias = tuple[NDArray[np.void], NDArray[np.int8]]
# The number of features, whether the linkage is Ward's, and a factor that brings a typical length near 1.
Space: TypeAlias = tuple[int, bool, float]
# For each query, pairs of a cluster (or -1) and the product of their bytes; and a floor to the bounds of all others.
Answer: TypeAlias = tuple[NDArray[np.int32], NDArray[np.float64]]
# Takes the share of a scan that is done, and raises an exception once the call has been interrupted.
Report: TypeAlias = Callable[[float], None]


class Engine(ABC):
    """Proposes near clusters for large batches of queries. It serves one call, and holds copies of the codes."""

    # A scan of fewer products of two bytes stays in the core, where it takes less time than a round trip.
    least_products: float
    # Set by the core if it had to finish the tree by a route that has no use for an engine.
    gave_way_because: str | None = None

    @abstractmethod
    def scan(
        self, key: int, table: _core.CodeTable, queries: _core.CodeTable | None, width: int, report: Report
    ) -> Answer:
        """The `width` codes with the least bounds outside each query's group. Without queries, for the table itself.

        `key` names the table from one scan to the next. Neither table may be kept.
        """

    @abstractmethod
    def close(self) -> None:
        """Frees all that the engine holds."""


@dataclass(frozen=True)
class Changes:
    dropped: Ints  # the clusters that are gone or have changed
    added: Ints  # the places of those that are new or have changed
    regrouped: Ints  # the others that are in a new group, and that group, in two columns


class Ledger:
    """Remembers, by cluster, which edition of its code an engine has been sent, and in which group."""

    def __init__(self) -> None:
        self._keys: Ints = np.empty((0, 3), np.int32)

    def changes(self, keys: Ints) -> Changes:
        """What makes the engine's copy equal to a table with these keys: the cluster, edition and group by place."""
        places = np.flatnonzero(keys[:, 0] >= 0)
        new, old = keys[places], self._keys
        self._keys = new
        sent = np.full((max(new[:, 0].max(initial=0), old[:, 0].max(initial=0)) + 1, 2), -1, np.int32)
        sent[old[:, 0]] = old[:, 1:]
        edition, group = sent[new[:, 0]].T
        kept = edition == new[:, 1]
        sent[new[kept, 0], 0] = -1
        return Changes(np.flatnonzero(sent[:, 0] != -1), places[~kept], new[kept & (group != new[:, 2])][:, ::2])
