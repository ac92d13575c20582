"""Checks of plain arguments."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np


def whole_number(value: Any, name: str, least: int) -> int:
    """Checks an argument that counts something."""
    if not hasattr(value, "__index__") or np.ndim(value) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return operator.index(value)
