"""Keeps the variables of one figure from sharing colours, and neighbouring strips from looking alike."""

from __future__ import annotations

import numpy as np
from matplotlib.colors import to_hex

from fasthclust._input import FloatArray, name_some
from fasthclust.plot._model.colors import Coloring, Palettes, Scale, Swatches, shaded
from fasthclust.plot._model.names import one_line
from fasthclust.plot._model.palettes import (
    CLEARLY_APART,
    MOST_CHOSEN,
    UNASSIGNED,
    clearance,
    cluster_colors,
    free_colors,
    ramps,
)

# Among more categories than this, some are bound to look like a neighbour's.
_MOST_KEPT_APART = 10
_SAME = 0.005


class FigureColors:
    """The colours in use. A variable keeps its default colours unless they are too near to those of an earlier one."""

    def __init__(self, held: int = 0) -> None:
        """The colours of the first `held` clusters are kept free for a cut that comes later."""
        self._branches = cluster_colors(min(held, MOST_CHOSEN))
        self._beside = self._strips = np.empty((0, 3))
        self._seen: list[tuple[Coloring, Coloring]] = []  # as asked for, and as drawn

    def reserve(self, coloring: Coloring) -> None:
        """Takes the colours of a cut. Strips need only not repeat them, since branches do not look like strips."""
        self._branches = np.concatenate([self._branches, _typical(coloring)])
        self._seen.append((coloring, coloring))

    def set_apart(self, coloring: Coloring, *, on_branches: bool = False) -> Coloring:
        """`coloring` with other colours in the place of default ones that are not free.

        As with a cut, colours `on_branches` need only not repeat those of strips.
        """
        key = coloring.key
        twin = next((drawn for asked, drawn in self._seen if _mean_the_same(asked, coloring)), None)
        if not coloring.defaults or not (self._seen or len(self._branches)):
            drawn = coloring
        elif isinstance(key, Scale):
            drawn = self._free_ramp(coloring, key) if twin is None else shaded(coloring, twin.key.cmap)  # type: ignore[union-attr]
        else:
            table = (
                self._free_table(coloring, on_branches) if twin is None else np.r_[twin.table[:-1], coloring.table[-1:]]
            )
            swatches = tuple(to_hex(table[code]) for code in np.unique(coloring.codes))
            drawn = coloring._replace(table=table, key=key._replace(colors=swatches))
        self._seen.append((coloring, drawn))
        # Categories that this figure does not show count too, so that figures of subsets agree.
        self._beside = _typical(drawn)
        self._strips = np.concatenate([self._strips, self._beside])
        return drawn

    def check(self, palettes: Palettes) -> None:
        """One dict may serve several figures, so it can name variables that this one lacks, but not only those."""
        titles = [asked.key.title for asked, _ in self._seen]
        if palettes and set(titles).isdisjoint(map(one_line, palettes)):
            shown = f"the variables {name_some(titles)}" if titles else "no variable"
            raise ValueError(f"palettes names {name_some(list(palettes))}, but the figure shows {shown}.")

    def _free_table(self, coloring: Coloring, on_branches: bool) -> FloatArray:
        beside, elsewhere = self._beside, np.concatenate([self._strips, self._branches])
        table = coloring.table.copy()
        are_few = max(len(table) - 1, len(beside), len(self._strips) / 3) <= _MOST_KEPT_APART
        least = CLEARLY_APART if are_few and not on_branches else _SAME
        own = table[:MOST_CHOSEN]
        is_taken = (clearance(own, beside, self._strips) < least) | (clearance(own, elsewhere, elsewhere) < _SAME)
        defaults = [code for code, _ in coloring.defaults if code < MOST_CHOSEN and to_hex(table[code]) != UNASSIGNED]
        if clashes := [code for code in defaults if is_taken[code]]:
            kept = np.delete(table[:-1][:MOST_CHOSEN], clashes, axis=0)
            table[clashes] = free_colors(len(clashes), kept, beside, elsewhere)
        return table

    def _free_ramp(self, coloring: Coloring, key: Scale) -> Coloring:
        options = [shaded(coloring, cmap) for cmap in ramps(key.title)]
        taken = self._beside, self._strips
        return max(options, key=lambda option: min(clearance(_typical(option), *taken).min(), CLEARLY_APART))


def _typical(coloring: Coloring) -> FloatArray:
    """The colours of the categories, or a few shades of a scale."""
    table = coloring.table[:-1]
    if isinstance(coloring.key, Swatches):
        return table[:MOST_CHOSEN]
    return np.asarray(table[(np.array([0.2, 0.5, 0.8]) * len(table)).astype(int)])


def _mean_the_same(first: Coloring, second: Coloring) -> bool:
    """Equal names do. Equal numbers do only under one title, or on the same observations."""
    if first.defaults != second.defaults or not np.array_equal(first.table[:-1], second.table[:-1]):
        return False
    return (
        all(isinstance(name, str) for _, name in first.defaults)
        or first.key.title == second.key.title != ""
        or np.array_equal(first.codes, second.codes)
    )
