"""Dissimilarities for methods that cannot take negative ones."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Distances, Metric, Source, as_source
from fasthclust._input import Axis, name_one
from fasthclust._input.matrix import condensed_pair


def read_source(
    data: Any, metric: Metric, of: Axis, scale: bool, label_column: Any, threads: int | None, progress: Progress
) -> Source:
    source = as_source(data, metric, of=of, scale=scale, label_column=label_column, threads=threads, progress=progress)
    if source.table is None and metric not in (None, "precomputed", source.metric):
        raise ValueError(f"metric={metric!r} applies to observations, but the data are dissimilarities. Leave it out.")
    return source


@contextmanager
def naming_pairs(source: Source) -> Iterator[None]:
    """Turns the core's BadPair into an error that names the pair."""
    with source:
        try:
            yield
        except _core.BadPair as error:
            first, second, value = error.args
            if not -np.inf < value < 0:
                raise
            raise ValueError(
                f"The dissimilarity between observations {name_one(source.labels, first)} and "
                f"{name_one(source.labels, second)} is negative ({value:g}). Shift the dissimilarities to start at 0."
            ) from None


def stored_distances(source: Source, threads: int | None, progress: Progress) -> Distances:
    """All the dissimilarities, checked."""
    with naming_pairs(source), Reporter(progress, "Distances") as report:
        values = _core.condensed(source.native, thread_count(threads), report)
        for suspect in (int(values.argmin()), int(values.argmax())):
            if not 0 <= values[suspect] < np.inf:
                raise _core.BadPair(*condensed_pair(source.size, suspect), values[suspect])
    return Distances(values, source.labels, source.metric)
