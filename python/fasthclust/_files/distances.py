"""`read_distances`: a square with gaps, of distances or similarities, becomes `Distances`."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from fasthclust._distances import Distances, dist
from fasthclust._files.grid import Grid, require_distinct
from fasthclust._files.layouts import read_square
from fasthclust._files.opening import reading
from fasthclust._input import FloatArray, name_some
from fasthclust._input.matrix import VISIBLE, lone_triangle

_LAYOUTS = ("matrix", "phylip", "pairs")
_LEAST_ANI = 70  # FastANI and skani report nothing below about 75
_ROUNDING = 1e-6


def read_distances(
    path: str | os.PathLike[str],
    *,
    similarity: float | None = None,
    absent: float | None = None,
    layout: Literal["matrix", "phylip", "pairs"] | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Distances:
    """Read distances or similarities: a square matrix, one triangle of it, PHYLIP, or a list of pairs.

    A list of pairs has two names and a value at the start of each line, as Mash, FastANI and skani write it. A pair
    that is listed in both directions gets the mean. It needs the extra ``files``.

    Parameters
    ----------
    path : str or Path
        A text file, which may be compressed, or a workbook.
    similarity : float or bool, optional
        For similarities, the value of two identical things: 100 for ANI, and 1 or True for correlations. A distance
        is then this minus the value. False confirms that the values are distances, where they look like ANI.
    absent : float, optional
        What a pair without a value counts as, in the units of the file. By default such a pair is an error.
    layout : {"matrix", "phylip", "pairs"}, optional
        By default the first rows decide.
    sheet, separator, decimal, encoding
        As in `read_table`.

    Returns
    -------
    Distances

    Examples
    --------
    >>> import fasthclust as fh
    >>> from pathlib import Path
    >>> _ = Path("ani.txt").write_text("a b 98.5\\nb a 99.5\\nb c 90\\n")
    >>> fh.read_distances("ani.txt", similarity=100, absent=75).square()
          a     b     c
    a   0.0   1.0  25.0
    b   1.0   0.0  10.0
    c  25.0  10.0   0.0
    """
    if layout not in (None, *_LAYOUTS):
        raise ValueError(f"layout must be one of {name_some(_LAYOUTS)}, not {layout!r}.")
    if not (similarity is None or similarity is False or 0 < similarity < math.inf):
        raise ValueError(f"similarity is the value of two identical things, such as 1 or 100, not {similarity!r}.")
    if absent is not None and not math.isfinite(absent):
        raise ValueError(f"absent must be a finite number, not {absent!r}.")
    with reading(path) as file:
        grid = Grid(file, separator, encoding, sheet)
        names, square = read_square(grid, layout, decimal)
        return _as_distances(names, square, similarity, absent)


def _as_distances(names: list[str] | None, square: FloatArray, top: float | None, absent: float | None) -> Distances:
    import pandas

    labels = pandas.RangeIndex(len(square)) if names is None else pandas.Index(names)
    if len(labels) < 2 or "" in labels:
        raise ValueError("distances need at least two things, each with a name.")
    require_distinct(labels, "the first column")

    def pairs(flagged: Any) -> Iterator[tuple[str, float]]:
        if flagged.any():
            i, j = np.unravel_index(flagged.argmax(), flagged.shape)
            yield f"{name_some(labels, [int(i)])} and {name_some(labels, [int(j)])}", float(square[i, j])

    # Some programs fill the unused triangle with zeros. Real zeros would stand in both.
    if not np.isnan([square[0, -1], square[-1, 0]]).any() and (half := lone_triangle(square)):
        unused = np.tri(len(square), k=-1, dtype=bool)
        square[unused if half == "upper" else unused.T] = np.nan
    square = np.where(np.isnan(square), square.T, square)
    own = square.diagonal()
    greatest = np.fmax.reduce(square, axis=None)
    may_be_ani = top is None and _LEAST_ANI < greatest <= 100 and not (own == 0).all()
    if may_be_ani and not ((square < _LEAST_ANI) & (square != 0)).any():
        raise ValueError("the values look like ANI. Pass similarity=100, or similarity=False if they are distances.")
    for row in np.flatnonzero(np.abs(own - (top or 0)) > VISIBLE * (top or abs(greatest)))[:1]:
        raise ValueError(
            f"the value of {name_some(labels, [row])} with itself is {own[row]:g}, and not {top or 0:g}. If the values "
            f"are similarities, pass the greatest possible one, as in similarity={np.nanmax(own):.3g}."
        )
    np.fill_diagonal(square, top or 0)
    if absent is not None:
        square[np.isnan(square)] = absent
    for pair, _ in pairs(gaps := np.isnan(square)):
        raise ValueError(
            f"there is no value for {pair} (pairs without one: {gaps.sum() // 2:,}). Say with absent= what such a "
            "pair counts as."
        )
    if top:
        for pair, value in pairs(square > top * (1 + _ROUNDING)):
            raise ValueError(f"{pair} have the value {value:g}, which is above similarity={top:g}.")
        square = np.maximum(top - square, 0)
    return Distances(dist(pandas.DataFrame(square, labels, labels, copy=False), "precomputed").values, labels)
