"""A table of results that needs no data frame library."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_ROWS = 60


class Report(dict[Any, NDArray[Any]]):
    """A dict of equally long columns that prints as a table. ``pandas.DataFrame(report)`` converts it.

    Examples
    --------
    >>> Report({"k": np.array([1, 2]), "gap": np.array([0.25, 1.5])})
    k   gap
    1  0.25
    2   1.5
    """

    def __repr__(self) -> str:
        rows = max(map(len, self.values()), default=0)
        columns = [[str(name), *map(_cell, values[:_MOST_ROWS])] for name, values in self.items()]
        widths = [max(map(len, column)) for column in columns]
        lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in zip(*columns, strict=True)]
        return "\n".join(lines + [f"and {rows - _MOST_ROWS:,} more rows"] * (rows > _MOST_ROWS))

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))


def _cell(value: Any) -> str:
    if not isinstance(value, float | np.floating):
        return str(value)
    value = float(value)
    return "-" if np.isnan(value) else f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.3g}"
