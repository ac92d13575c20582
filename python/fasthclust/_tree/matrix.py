"""Linkage matrices: reading them, and converting to and from R's `merge`."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust._input import as_floats

_Array = TypeVar("_Array", bound=NDArray[Any])


def frozen(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


def to_r_merge(Z: NDArray[np.float64]) -> NDArray[np.int64]:
    ids = Z[:, :2].astype(np.int64)
    return np.where(ids <= len(Z), -1 - ids, ids - len(Z))


def from_r_merge(merge: ArrayLike) -> NDArray[np.float64]:
    """The first two columns of a linkage matrix."""
    steps = as_floats(merge, "merge")
    if steps.ndim != 2 or steps.shape[1] != 2:
        raise ValueError(f"merge must have 2 columns, but its shape is {steps.shape}.")
    n = len(steps) + 1
    wrong = np.argwhere((steps == 0) | (steps < -n))
    if len(wrong):
        row, side = wrong[0]
        raise ValueError(
            f"merge[{row}] holds {steps[row, side]:g}. Observations are -1 to -{n}, and earlier steps count from 1."
        )
    return np.where(steps < 0, -1 - steps, steps + n - 1)
