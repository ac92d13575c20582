"""Text: keeping it literal, measuring it and finding room for it. Lengths are inches, and font sizes points."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.textpath import text_to_path

from fasthclust._input import FloatArray

# Keyword arguments that stop matplotlib from reading a user's text as mathematics or TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_MEASURED_SIZE = 10


def line_height(size: float) -> float:
    """The distance that keeps two lines of text apart."""
    return 1.2 * size / 72


def text_widths(texts: Iterable[str], size: float, weight: str = "normal", style: Any = None) -> FloatArray:
    """The width of each text, with room for what fitting glyphs to pixels may add."""
    font = FontProperties(size=_MEASURED_SIZE, weight=weight, style=style)
    face = findfont(font), tuple(font.get_family())
    return np.array([1.06 * size / 72 * _ems(text, font, face) for text in texts])


@lru_cache(maxsize=20_000)
def _ems(text: str, font: FontProperties, face: object) -> float:
    """A layout measures the same text many times. `face` is there because settings decide what a family means."""
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / _MEASURED_SIZE)


def widest(texts: Iterable[str], size: float, weight: str = "normal", style: Any = None) -> float:
    return float(text_widths(texts, size, weight, style).max(initial=0))


def shortened(texts: list[str], size: float, room: float, weight: str = "normal") -> list[str]:
    """The texts, with an ellipsis for the middle of those wider than `room`."""
    result = []
    for text in texts:
        short, kept = text, len(text) // 2
        while kept > 1 and (width := widest([short], size, weight)) > room:
            kept = max(1, min(kept - 1, int(kept * room / width)))
            short = f"{text[:kept]}…{text[-kept:]}"
        result.append(short)
    return result


def wrapped(lines: list[str], size: float, room: float) -> list[str]:
    """The lines, broken between words where they are wider than `room`."""
    result = []
    for line in lines:
        pieces, most = [line], len(line)
        while most > 1 and widest(pieces, size) > room:
            most -= 1
            pieces = textwrap.wrap(line, most)
        result += pieces
    return result


def spread(wanted: FloatArray, sizes: float | FloatArray, low: float, high: float) -> FloatArray:
    """Centres near the rising `wanted` ones, for things of these `sizes` that lie apart from `low` to `high`."""
    ends = np.cumsum(np.broadcast_to(sizes, wanted.shape))
    steps = ends - sizes / 2
    # Without the sizes, the positions need only rise. The mean of the two envelopes is the nearest rising sequence.
    packed = wanted - steps
    rising = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
    return np.asarray(np.clip(rising, low, high - ends[-1]) + steps)


def first_free(boxes: FloatArray, taken: FloatArray) -> list[int | None]:
    """For each text in turn, the first of its places that overlaps no earlier text and no `taken` box.

    `boxes[text, place]` holds left, bottom, right and top, or NaN for a place that is ruled out.
    """
    places: list[int | None] = []
    for options in boxes:
        overlaps = (options[:, None, :2] < taken[:, 2:]) & (options[:, None, 2:] > taken[:, :2])
        free = np.flatnonzero(~overlaps.all(axis=2).any(axis=1) & ~np.isnan(options[:, 0]))
        places.append(int(free[0]) if len(free) else None)
        taken = np.concatenate([taken, options[free[:1]]])
    return places
