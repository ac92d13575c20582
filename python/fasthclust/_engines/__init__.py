"""The `engine=` argument: a Dask cluster or a PyTorch device that does the large scans of the search."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from fasthclust._engines.base import Engine

__all__ = ["Engine", "opened"]


@contextmanager
def opened(engine: Any) -> Iterator[Engine | None]:
    """Checks that the engine can work, and frees what it holds at the end."""
    if engine is None:
        yield None
        return
    with closing(_engine_for(engine)) as ready:
        yield ready


def _is_a(value: Any, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _engine_for(engine: Any) -> Engine:
    if _is_a(engine, "distributed", "Client"):
        from fasthclust._engines.dask import DaskEngine

        return DaskEngine(engine)
    if not (isinstance(engine, str) or _is_a(engine, "torch", "device")):
        raise TypeError(f'engine must be None, a Dask client, or a PyTorch device such as "cuda", not {engine!r}.')
    try:
        from fasthclust._engines.torch import TorchEngine
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"engine={engine!r} names a PyTorch device, which needs PyTorch: pip install 'fasthclust[torch]'.",
            name=error.name,
        ) from error
    return TorchEngine(engine)
