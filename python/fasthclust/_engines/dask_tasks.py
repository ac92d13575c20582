"""What runs on Dask's workers. Each task is a pure function, and takes one thread."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import TypeAlias

import numpy as np
from distributed import get_worker
from numpy.typing import NDArray

import fasthclust
from fasthclust import _core
from fasthclust._engines.base import Answer, Ints, Rows, Space

# A row of candidates for each query, with the greatest bound first. An entry may be spare, and hold only a bound.
Lists: TypeAlias = NDArray[np.void]

_SPARE = np.iinfo(np.int32).max


def version() -> str:
    return fasthclust.__version__


def _watch() -> Callable[[float], None]:
    """Dask cannot stop a task that is running, so the task looks whether it is still wanted."""
    worker = get_worker()
    key = worker.get_current_task()

    def check(_: float) -> None:
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled":
            raise CancelledError

    return check


def updated(shard: Rows, changes: tuple[Ints, Rows, Ints]) -> Rows:
    dropped, added, regrouped = changes
    kept = ~np.isin(shard[0]["id"], dropped)
    codes = np.concatenate([shard[0][kept], added[0]])
    order = np.argsort(codes["id"])
    codes = codes[order]
    codes["group"][np.searchsorted(codes["id"], regrouped[:, 0])] = regrouped[:, 1]
    return codes, np.concatenate([shard[1], added[1]])[np.flatnonzero(np.r_[kept, np.ones(len(added[0]), bool)])[order]]


def scan_queries(space: Space, width: int, queries: Rows, *shards: Rows) -> Lists:
    return _core.scan_queries(space, queries, shards, width, _watch())


def scan_within(space: Space, width: int, shard: Rows) -> Lists:
    return _core.scan_pairs(space, shard, None, np.full(len(shard[0]), np.inf), width, _watch())


def limits(lists: Lists) -> NDArray[np.float64]:
    return np.ascontiguousarray(lists["bound"][:, 0])


def scan_across(
    space: Space, width: int, first: Rows, second: Rows, *known_limits: NDArray[np.float64]
) -> tuple[Lists, Lists]:
    lists = _core.scan_pairs(space, first, second, np.concatenate(known_limits), width, _watch())
    return lists[: len(first[0])], lists[len(first[0]) :]


def least(*parts: Lists) -> Lists:
    """Lists as wide as each part, with the least bounds of all."""
    width = parts[0].shape[1]
    joined = np.concatenate([part.view("V16") for part in parts], axis=1)
    chosen = np.argpartition(joined.view(parts[0].dtype)["bound"], width - 1, axis=1)[:, width - 1 :: -1]
    return np.take_along_axis(joined, chosen, axis=1).view(parts[0].dtype)


def answer(*parts: Lists) -> Answer:
    lists = least(*parts)
    return np.stack([np.where(lists["id"] == _SPARE, -1, lists["id"]), lists["product"]], axis=2), limits(lists)
