"""The topological overlap, from products of square tiles of the adjacency matrix.

The threads of BLAS would change the last bits, and so the ties. Here each tile of the result has one thread of its own.
"""

from __future__ import annotations

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import combinations_with_replacement

import numpy as np

from fasthclust import _core
from fasthclust._control import Progress, Reporter, blas_threads, thread_count
from fasthclust._input import FloatArray

# The product of two such tiles is large enough for the full speed of BLAS, and short enough for Ctrl-C.
_WIDEST_TILE = 1536


def _tile_side(size: int) -> int:
    """A small network gets small tiles, so that there are enough for the threads."""
    return int(np.clip(size // 4, _WIDEST_TILE // 4, _WIDEST_TILE))


def _workers(threads: int | None) -> int:
    return thread_count(threads) or _core.default_threads()


def overlap_bytes(size: int, threads: int | None) -> float:
    """The upper tiles of the adjacency, and two more for each thread."""
    side = _tile_side(size)
    count = -(-size // side)
    return 4.0 * size * (size + side) + 16.0 * side**2 * min(_workers(threads), count**2)


def replace_by_overlap(
    distances: FloatArray, size: int, signed: bool, power: float, threads: int | None, progress: Progress
) -> None:
    """Turns a condensed vector of one minus the correlation into one minus the overlap."""
    adjacency, stop = _Adjacency(distances, size, signed, power, _workers(threads)), threading.Event()
    pool = ThreadPoolExecutor(_workers(threads), initializer=_core.spread_over_places)
    with blas_threads(1), Reporter(progress, "Topological overlap") as report, pool:
        try:
            # Those on the diagonal are quicker, and keep all threads busy at the end.
            places = sorted(adjacency.tiles, key=lambda place: place[0] == place[1])
            pending = {pool.submit(adjacency.write_overlap, *place, distances, stop) for place in places}
            while pending:
                done, pending = wait(pending, timeout=0.025)
                for task in done:
                    task.result()
                report(1 - len(pending) / len(places))
        finally:
            stop.set()


class _Adjacency:
    """The matrix is symmetric, so only the tiles on and above the diagonal are kept."""

    def __init__(self, distances: FloatArray, size: int, signed: bool, power: float, threads: int) -> None:
        side = _tile_side(size)
        self._size = size
        self._ranges = [(begin, min(begin + side, size)) for begin in range(0, size, side)]
        self._sums = [np.zeros(end - begin) for begin, end in self._ranges]
        self.tiles: dict[tuple[int, int], FloatArray] = {}
        for i, j in combinations_with_replacement(range(len(self._ranges)), 2):
            tile = _core.adjacency(distances, size, signed, power, self._ranges[i], self._ranges[j], threads)
            self._sums[i] += tile.sum(axis=1)
            self._sums[j] += tile.sum(axis=0)
            self.tiles[i, j] = tile + tile.T if i == j else tile

    def _tile(self, i: int, j: int) -> FloatArray:
        return self.tiles[i, j] if i <= j else self.tiles[j, i].T

    def write_overlap(self, i: int, j: int, out: FloatArray, stop: threading.Event) -> None:
        if stop.is_set():
            return
        overlap = self.tiles[i, j].copy()
        scratch = np.empty_like(overlap)
        for k in range(len(self._ranges)):
            # On the diagonal, NumPy sees that this is a matrix by its own transpose, and halves the work.
            overlap += np.matmul(self._tile(i, k), self._tile(j, k).T, out=scratch)
            if stop.is_set():
                return
        possible = np.minimum.outer(self._sums[i] + 1, self._sums[j] + 1, out=scratch)
        possible -= self.tiles[i, j]
        overlap /= possible
        distances = np.maximum(np.subtract(1, overlap, out=overlap), 0, out=overlap)
        begin, end = self._ranges[j]
        for gene, row in enumerate(distances, start=self._ranges[i][0]):
            first, offset = max(gene + 1, begin), gene * (2 * self._size - gene - 3) // 2 - 1
            out[offset + first : offset + end] = row[first - begin :]
