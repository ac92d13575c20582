"""Keeps the categorical variables of one figure from sharing colours."""

from __future__ import annotations

import numpy as np
from matplotlib.colors import to_hex

from fasthclust.plot._model.colors import Coloring, Swatches
from fasthclust.plot._model.palettes import UNASSIGNED, free_colors


class FigureColors:
    """The colours in use. A category keeps its default colour unless a variable that came earlier has it."""

    def __init__(self) -> None:
        self._taken: dict[str, None] = {}
        self._seen: list[tuple[Coloring, Coloring]] = []  # as asked for, and as drawn

    def reserve(self, coloring: Coloring) -> None:
        """Takes the colours of a variable that cannot give way."""
        self._record(coloring, coloring)

    def set_apart(self, coloring: Coloring) -> Coloring:
        """`coloring` with other colours in the place of default ones that are taken, while there are any."""
        key = coloring.key
        if not isinstance(key, Swatches):
            return coloring
        own = _hex_colors(coloring)
        table = next((drawn.table for asked, drawn in self._seen if _mean_the_same(asked, coloring)), None)
        if table is None:
            clashes = [code for code, _ in coloring.defaults if own[code] in self._taken and own[code] != UNASSIGNED]
            kept = np.delete(own, clashes).tolist()
            free = free_colors(list(self._taken), kept, len(clashes))
            table = coloring.table.copy()
            table[clashes[: len(free)]] = free
        table = np.concatenate([table[:-1], coloring.table[-1:]])
        swatches = tuple(to_hex(table[code]) for code in np.unique(coloring.codes))
        drawn = coloring._replace(table=table, key=key._replace(colors=swatches))
        self._record(coloring, drawn)
        return drawn

    def _record(self, asked: Coloring, drawn: Coloring) -> None:
        # Categories that this figure does not show count too, so that figures of subsets agree.
        self._taken |= dict.fromkeys(_hex_colors(drawn))
        self._seen.append((asked, drawn))


def _hex_colors(coloring: Coloring) -> list[str]:
    return [to_hex(color) for color in coloring.table[:-1]]


def _mean_the_same(first: Coloring, second: Coloring) -> bool:
    """Equal names do. Equal numbers do only under one title, or on the same observations."""
    if first.defaults != second.defaults or not np.array_equal(first.table[:-1], second.table[:-1]):
        return False
    return (
        all(isinstance(name, str) for _, name in first.defaults)
        or first.key.title == second.key.title != ""
        or np.array_equal(first.codes, second.codes)
    )
