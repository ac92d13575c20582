"""Principal components."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fasthclust import _core
from fasthclust._input import FloatArray
from fasthclust._validation.background import in_background


class Components(NamedTuple):
    """A table as ``scores @ axes + center``, from the widest component down."""

    scores: FloatArray
    axes: FloatArray
    center: FloatArray


def principal_components(values: FloatArray) -> Components:
    _core.require_memory(4.0 * values.nbytes + 40.0 * min(values.shape) ** 2)
    center = values.mean(axis=0)
    left, spreads, axes = in_background(
        lambda: np.linalg.svd(values - center, full_matrices=False), values.size * min(values.shape)
    )
    # A component's sign is arbitrary, and would decide where a seed puts simulated points.
    signs = np.sign(left[np.abs(left).argmax(axis=0), np.arange(len(spreads))])
    return Components(left * (signs * spreads), axes * signs[:, None], center)
