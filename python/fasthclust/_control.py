"""The `threads=` and `progress=` arguments of heavy calls."""

from __future__ import annotations

import operator
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeAlias

from fasthclust import _core

Progress: TypeAlias = bool | Callable[[float], object] | None

_QUIET_SECONDS = 2.0
_MOST_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """The number of threads to ask the core for, where 0 leaves the choice to it."""
    if threads is None:
        return 0
    if not hasattr(threads, "__index__") or not 1 <= threads <= _MOST_THREADS:
        raise ValueError(f"threads must be None or a whole number from 1 to {_MOST_THREADS}, not {threads!r}.")
    return operator.index(threads)


# BLAS has one setting for the whole process, which calls from several threads have to share.
_blas_lock = threading.Lock()
_blas_limits: list[int] = []
_blas_before: dict[str, tuple[Any, int]] = {}


@lru_cache(maxsize=1)
def _blas_libraries(imported_modules: int) -> list[Any]:
    """The search takes milliseconds, so it is repeated only after an import, which may have loaded another."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _apply_blas_limits() -> None:
    for library, before in _blas_before.values():
        library.set_num_threads(min([before, *_blas_limits]))
    if not _blas_limits:
        _blas_before.clear()


@contextmanager
def blas_threads(threads: int | None) -> Iterator[None]:
    """A context in which the linear algebra of NumPy and SciPy uses at most `threads`, or the core's default.

    It reaches the libraries that are loaded, so import `scipy.linalg` before entering it.
    """
    limit = thread_count(threads) or _core.default_threads()
    try:
        with _blas_lock:
            _blas_limits.append(limit)
            for library in _blas_libraries(len(sys.modules)):
                _blas_before.setdefault(library.filepath, (library, library.num_threads or limit))
            _apply_blas_limits()
        yield
    finally:
        with _blas_lock:
            _blas_limits.remove(limit)
            _apply_blas_limits()


def _someone_watches() -> bool:
    try:
        return "ipykernel" in sys.modules or sys.stderr.isatty()
    except (AttributeError, OSError, ValueError):  # None, a logger that only writes, or a closed file
        return False


class Reporter:
    """A context whose value takes the share of the work that is done, from 0 to 1.

    `progress` is a callable that gets each share, True for a bar, False for silence, or None for a bar that
    appears after two seconds in a terminal or a notebook.
    """

    def __init__(self, progress: Progress, description: str) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be None, False, True or a callable, not {progress!r}.")
        self._progress = progress
        self._description = description
        self._start = time.monotonic()
        self._share = 0.0
        self._bar: Any = None

    def __enter__(self) -> Reporter:
        return self

    def __call__(self, share: float) -> None:
        self._share = max(self._share, min(share, 1.0))
        if callable(self._progress):
            self._progress(self._share)
            return
        if self._bar is None and self._wants_bar():
            from tqdm.auto import tqdm

            self._bar = tqdm(total=1.0, desc=self._description, bar_format="{l_bar}{bar}| {elapsed}<{remaining}")
        if self._bar is not None:
            self._bar.update(self._share - self._bar.n)

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None and (self._progress or self._bar is not None):
            self(1.0)
        if self._bar is not None:
            self._bar.close()

    def _wants_bar(self) -> bool:
        if self._progress is None:
            return time.monotonic() - self._start > _QUIET_SECONDS and _someone_watches()
        return bool(self._progress)
