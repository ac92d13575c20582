"""Long calls into LAPACK and BLAS, which cannot be stopped, made so that Ctrl-C is still heard."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Result = TypeVar("Result")

_BRIEF = 2**26  # multiplications


def in_background(call: Callable[[], Result], multiplications: float) -> Result:
    """`call()`, on another thread if it is long. After Ctrl-C that thread finishes unobserved."""
    if multiplications <= _BRIEF:
        return call()
    pool = ThreadPoolExecutor(1)
    try:
        future = pool.submit(call)
    except RuntimeError:  # No thread can be started.
        return call()
    finally:
        pool.shutdown(wait=False)
    while not wait([future], timeout=0.05).done:
        pass
    return future.result()
