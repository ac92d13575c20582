"""Stored dissimilarities, for methods that cannot take negative ones."""

from __future__ import annotations

import numpy as np

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Distances, Source
from fasthclust._input.matrix import condensed_pair


def stored_distances(source: Source, threads: int | None, progress: Progress) -> Distances:
    """All the dissimilarities, checked."""
    with source, Reporter(progress, "Distances") as report:
        values = _core.condensed(source.native, thread_count(threads), report)
        for suspect in (int(values.argmin()), int(values.argmax())):
            if not 0 <= values[suspect] < np.inf:
                raise _core.BadPair(*condensed_pair(source.size, suspect), values[suspect])
    return Distances(values, source.labels, source.metric, source.options)
