"""The engine for a Dask cluster. Workers hold shards of the codes, which the driver can send again at any time."""

from __future__ import annotations

import math
import operator
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
from distributed import Client, Future, KilledWorker

from fasthclust import _core
from fasthclust._engines import dask_tasks as tasks
from fasthclust._engines.base import Answer, Engine, Ints, Ledger, Report, Space

_POLL_SECONDS = 0.05
_SECONDS_WITHOUT_WORKERS = 60
_MOST_ATTEMPTS = 8
_MOST_LISTS_JOINED = 8
_MOST_BYTES_SENT = 1 << 25


class _WorkerLostError(Exception):
    pass


@dataclass
class _Copy:
    """The workers' copy of a table. Cluster x is in shard x modulo their number, and a shard is sorted by cluster."""

    ledger: Ledger = field(default_factory=Ledger)
    shards: dict[int, Future] = field(default_factory=dict)


class DaskEngine(Engine):
    least_products = 1e11

    def __init__(self, client: Client) -> None:
        if client.asynchronous or client.status != "running":
            raise ValueError("engine must be a Dask client that is running, and not asynchronous.")
        self._client = client
        self._workers: dict[str, int] = {}
        self._copies: dict[int, _Copy] = {}
        self._running: list[Future] = []
        if not self._client.nthreads():
            raise ValueError("The Dask cluster has no workers. Start some, and call client.wait_for_workers(1).")
        for worker, found in self._client.run(tasks.version, on_error="return").items():
            if found != tasks.version():
                raise ValueError(f"Each Dask worker needs fasthclust {tasks.version()}, but {worker} gave {found!r}.")

    def close(self) -> None:
        self._copies.clear()
        self._cancel()

    def _cancel(self) -> None:
        running, self._running = self._running, []
        if running and self._client.status == "running":
            self._client.cancel(running)

    def scan(
        self, key: int, table: _core.CodeTable, queries: _core.CodeTable | None, width: int, report: Report
    ) -> Answer:
        for _ in range(_MOST_ATTEMPTS):
            try:
                self._find_workers(report)
                keys = table.keys()
                shards = self._update(self._copies.setdefault(key, _Copy()), table, keys, report)
                if queries is None:
                    parts = self._submit_pairs(table.space, shards, keys[:, 0], width, report)
                else:
                    parts = self._submit_queries(table.space, shards, queries, width, report)
                return self._collect(parts, len(table if queries is None else queries), width, report)
            except (_WorkerLostError, CancelledError, KilledWorker, OSError) as error:
                failure = error
                self.close()
        raise RuntimeError(f"The Dask cluster lost its work {_MOST_ATTEMPTS} times in a row.") from failure

    def _find_workers(self, report: Report) -> None:
        """When workers have come or gone, the shards are dealt afresh."""
        deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
        while not (workers := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise RuntimeError(f"The Dask cluster has had no workers for {_SECONDS_WITHOUT_WORKERS} seconds.")
            report(0)
            time.sleep(_POLL_SECONDS)
        if workers != self._workers:
            self._workers = workers
            self._copies.clear()

    @property
    def _shard_count(self) -> int:
        """As many for each worker, and enough for each thread to have about four pairs of them."""
        workers = len(self._workers)
        return workers * max(1, math.ceil(math.sqrt(8 * (sum(self._workers.values()) - 1)) / workers))

    def _home(self, shard: int) -> str:
        return list(self._workers)[shard % len(self._workers)]

    def _send(self, data: Any, worker: str, report: Report) -> Future:
        report(0)
        try:
            return self._client.scatter([data], workers=[worker], hash=False)[0]
        except KeyError as error:  # The scheduler heard of the worker's end while the data was on its way.
            raise _WorkerLostError from error

    def _submit(self, task: Callable[..., Any], *arguments: Any, worker: str | None = None) -> Future:
        where = {} if worker is None else {"workers": [worker], "allow_other_workers": True}
        self._running.append(self._client.submit(task, *arguments, pure=False, retries=0, **where))
        return self._running[-1]

    def _update(self, copy: _Copy, table: _core.CodeTable, keys: Ints, report: Report) -> dict[int, Future]:
        changes = copy.ledger.changes(keys)
        count = self._shard_count
        added = changes.added[np.argsort(keys[changes.added, 0])]
        homes = keys[added, 0] % count
        for shard in range(count):
            places = added[homes == shard]
            dropped = changes.dropped[changes.dropped % count == shard]
            regrouped = changes.regrouped[changes.regrouped[:, 0] % count == shard]
            if shard not in copy.shards and len(places):
                copy.shards[shard] = self._send(table.rows(places), self._home(shard), report)
            elif len(places) or len(dropped) or len(regrouped):
                news = self._send((dropped, table.rows(places), regrouped), self._home(shard), report)
                copy.shards[shard] = self._submit(tasks.updated, copy.shards[shard], news, worker=self._home(shard))
        return copy.shards

    def _submit_answer(self, lists: list[Future]) -> Future:
        while len(lists) > _MOST_LISTS_JOINED:
            lists = [*lists[_MOST_LISTS_JOINED:], self._submit(tasks.least, *lists[:_MOST_LISTS_JOINED])]
        return self._submit(tasks.answer, *lists)

    def _submit_pairs(
        self, space: Space, shards: dict[int, Future], ids: Ints, width: int, report: Report
    ) -> dict[Future, Ints]:
        """Each pair of shards meets once, and starts from the limits that each shard has found within itself."""
        lists = {i: [self._submit(tasks.scan_within, space, width, shard)] for i, shard in shards.items()}
        limits = {i: self._submit(tasks.limits, lists[i][0]) for i in shards}
        for i, j in combinations(shards, 2):
            report(0)
            both = self._submit(tasks.scan_across, space, width, shards[i], shards[j], limits[i], limits[j])
            lists[i].append(self._submit(operator.itemgetter(0), both))
            lists[j].append(self._submit(operator.itemgetter(1), both))
        places = np.argsort(ids)
        homes = ids[places] % self._shard_count
        return {self._submit_answer(lists[i]): places[homes == i] for i in shards}

    def _submit_queries(
        self, space: Space, shards: dict[int, Future], queries: _core.CodeTable, width: int, report: Report
    ) -> dict[Future, Ints]:
        """Each thread of a worker takes a block of the queries through all the shards of that worker."""
        held = {worker: [s for i, s in shards.items() if self._home(i) == worker] for worker in self._workers}
        threads = max(self._workers.values())
        blocks = threads * math.ceil(len(queries) * space[0] / _MOST_BYTES_SENT / threads)
        parts: dict[Future, Ints] = {}
        for number, places in enumerate(np.array_split(np.arange(len(queries)), min(blocks, len(queries)))):
            block = self._send(queries.rows(places), self._home(number), report)
            lists = [self._submit(tasks.scan_queries, space, width, block, *s, worker=w) for w, s in held.items() if s]
            parts[self._submit_answer(lists)] = places
        return parts

    def _collect(self, parts: dict[Future, Ints], count: int, width: int, report: Report) -> Answer:
        proposals, floors = np.empty((count, width, 2), np.int32), np.empty(count)
        submitted = len(self._running)
        finished = threading.Event()
        for future in parts:
            future.add_done_callback(lambda _: finished.set())
        while parts:
            # A task whose input was on a lost worker may wait for ever.
            if not finished.wait(_POLL_SECONDS) and not self._workers.keys() <= self._client.nthreads().keys():
                raise _WorkerLostError
            finished.clear()
            # Letting go of finished tasks lets the workers forget their results.
            self._running = [future for future in self._running if not future.done()]
            share_done = 1 - len(self._running) / submitted
            report(share_done)
            for future in [future for future in parts if future.done()]:
                places = parts.pop(future)
                proposals[places], floors[places] = future.result()
                report(share_done)
        return proposals, floors
