"""Checks of plain arguments."""

from __future__ import annotations

import operator
from numbers import Real
from typing import Any

import numpy as np


def whole_number(value: Any, name: str, least: int) -> int:
    """Checks an argument that counts something."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or np.ndim(value) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return operator.index(value)


def number_between(value: Any, name: str, low: float, high: float, *, inclusive: bool = True) -> float:
    """Checks an argument such as a share or a correlation."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not (low <= value <= high if inclusive else low < value < high):
        span = f"from {low} to {high}" if inclusive else f"between {low} and {high}"
        raise ValueError(f"{name} must be a number {span}, not {value!r}.")
    return float(value)
