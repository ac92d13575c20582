"""Whether a column of numbers names groups, as plate numbers do, or measures something."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

NumberKind: TypeAlias = Literal["groups", "either", "measurements"]

_MOST_GROUPS = 24
_MOST_COUNTED = 64


def number_kind(numbers: NDArray[Any]) -> NumberKind:
    """What some numbers, none of them missing, stand for.

    Whole numbers are "groups" if they are as small as cluster numbers, or if a few values each occur three times on
    average, as years and doses do. Others that occur twice on average are "groups" if they count off from 0 or 1
    without a gap, as module numbers do, and otherwise "either": ages as well as plates look so.
    Figures give "groups" a colour each. The batch screen tests all but "measurements" as categories too.
    """
    levels = np.unique(numbers)
    if (
        not len(levels)
        or levels.dtype.kind not in "iuf"
        or not (np.isfinite(levels) & (levels == levels.round())).all()
    ):
        return "measurements"
    if (levels[0] >= -1 and levels[-1] <= _MOST_GROUPS) or len(levels) <= min(_MOST_GROUPS, len(numbers) / 3):
        return "groups"
    if len(numbers) < 2 * len(levels):
        return "measurements"
    counts_off = -1 <= levels[0] <= 1 and levels[-1] <= _MOST_COUNTED and (np.diff(levels) == 1).all()
    return "groups" if counts_off else "either"
