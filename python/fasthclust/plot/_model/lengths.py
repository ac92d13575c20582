"""Lengths as callers give them: a number of inches, or text with a unit."""

from __future__ import annotations

import re
from numbers import Real
from typing import Any

_PER_INCH = {"mm": 25.4, "cm": 2.54, "in": 1.0, "pt": 72.0}
_LONGEST = 400


def inches(length: Any, what: str, *, may_be_zero: bool = False, longest: float = _LONGEST) -> float:
    value = float(length) if isinstance(length, Real) and not isinstance(length, bool) else -1.0
    if isinstance(length, str) and (found := re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(mm|cm|in|pt)\s*", length)):
        value = float(found[1]) / _PER_INCH[found[2]]
    if not (0 < value <= longest or (may_be_zero and value == 0)):
        raise ValueError(
            f'{what} takes a number of inches up to {longest:g}, or text with a unit such as "89mm", not {length!r}.'
        )
    return value


def width_and_height(size: Any, what: str) -> tuple[Any, Any]:
    if isinstance(size, str) or not hasattr(size, "__len__") or len(size) != 2:
        raise ValueError(f"{what} must be a width and a height, not {size!r}.")
    width, height = size
    return width, height
