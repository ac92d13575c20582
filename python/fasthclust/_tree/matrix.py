"""Linkage matrices: reading them, and converting to and from R's `merge`."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._input import FloatArray, as_floats

_Array = TypeVar("_Array", bound=NDArray[Any])


def frozen(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


def with_counts(children: ArrayLike, heights: ArrayLike) -> FloatArray:
    """The checked linkage matrix with these first three columns."""
    return _core.Hierarchy(np.column_stack([children, heights, np.zeros_like(heights)]), counts=False).linkage()


def renumber_leaves(Z: FloatArray, new_ids: NDArray[np.intp]) -> FloatArray:
    ids = np.concatenate([new_ids, np.arange(len(Z) + 1, 2 * len(Z) + 1)])
    return np.column_stack([ids[Z[:, :2].astype(np.intp)], Z[:, 2:]])


def to_r_merge(Z: FloatArray) -> NDArray[np.int64]:
    ids = Z[:, :2].astype(np.int64)
    return np.where(ids <= len(Z), -1 - ids, ids - len(Z))


def from_r_fields(merge: ArrayLike, height: ArrayLike) -> FloatArray:
    steps, heights = as_floats(merge, "merge").astype(np.float64), as_floats(height, "height").ravel()
    if steps.shape != (len(heights), 2):
        raise ValueError(
            f"merge needs 2 columns and a row for each of {len(heights)} heights, not shape {steps.shape}."
        )
    n = len(steps) + 1
    wrong = np.argwhere((steps == 0) | ~((steps >= -n) & (steps < np.arange(1, n)[:, None])))
    if len(wrong):
        row, side = wrong[0]
        raise ValueError(
            f"merge[{row}] holds {steps[row, side]:g}. Observations are -1 to -{n}, and earlier steps count from 1."
        )
    return with_counts(np.where(steps < 0, -1 - steps, steps + n - 1), heights)
