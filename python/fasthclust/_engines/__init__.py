"""The `engine=` argument: a Dask cluster or a PyTorch device that does the large scans of the search."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from fasthclust._engines.base import Engine

__all__ = ["check_engine", "opened"]


def check_engine(engine: Any, connectivity: Any = None) -> None:
    """Refuses an engine that cannot work, before the data is read."""
    if engine is None:
        return
    if connectivity is not None:
        raise ValueError("engine= cannot go with connectivity=.")
    _engine_for(engine).close()


@contextmanager
def opened(engine: Any) -> Iterator[Engine | None]:
    """The engine for one call. What it holds is freed at the end."""
    if engine is None:
        yield None
        return
    with closing(_engine_for(engine)) as ready:
        yield ready
    if reason := ready.gave_way_because:
        warnings.warn(f"The tree is right, but was finished without the engine, because {reason}.", stacklevel=5)


def _is_a(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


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
