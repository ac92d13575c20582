"""Text: keeping it literal, measuring it and finding room for it. Lengths are inches, and font sizes points."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from fasthclust._input import FloatArray
from fasthclust.plot._model.names import with_minus

TITLE_SIZE = 11.0
TEXT_SIZE = 8.0
NOTE_SIZE = 7.0

# Keyword arguments that stop matplotlib from reading a user's text as mathematics or TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def line_height(size: float) -> float:
    """The distance that keeps two lines of text apart."""
    return 1.2 * size / 72


def text_widths(texts: Iterable[str], size: float, weight: str = "normal") -> FloatArray:
    """The width of each text, with room for what fitting glyphs to pixels may add."""
    font = FontProperties(size=size, weight=weight)
    widths = [text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] for text in texts]
    return np.array([1.06 * width / 72 for width in widths])


def widest(texts: Iterable[str], size: float, weight: str = "normal") -> float:
    return float(text_widths(texts, size, weight).max(initial=0))


def shortened(texts: list[str], size: float, room: float) -> list[str]:
    """The texts, with an ellipsis for the middle of those wider than `room`."""
    result = []
    for text in texts:
        short, kept = text, len(text) // 2
        while kept > 1 and (width := widest([short], size)) > room:
            kept = max(1, min(kept - 1, int(kept * room / width)))
            short = f"{text[:kept]}…{text[-kept:]}"
        result.append(short)
    return result


def round_ticks(low: float, high: float, most: int) -> tuple[FloatArray, list[str]]:
    """About `most` round numbers from `low` to `high`, and their texts."""
    # matplotlib takes a range of tiny numbers for an empty one.
    unit = 10.0 ** np.floor(np.log10(high - low))
    ticks = unit * np.asarray(MaxNLocator(max(most, 2), steps=[1, 2, 5, 10]).tick_values(low / unit, high / unit))
    slack = 1e-9 * (high - low)
    ticks = ticks[(ticks >= low - slack) & (ticks <= high + slack)]
    if len(ticks) < 2:
        ticks = np.array([low, high])
    last_digit, first_digit = np.floor(np.log10([ticks[1] - ticks[0], np.abs(ticks).max()]) + 1e-6).astype(int)
    is_plain = last_digit > -5 and first_digit < 6
    pattern = f".{max(-last_digit, 0)}f" if is_plain else f".{first_digit - last_digit + 1}g"
    return ticks, [with_minus(format(tick + 0.0, pattern)) for tick in ticks]


def spread(wanted: FloatArray, gap: float, low: float, high: float) -> FloatArray:
    """Positions near the rising `wanted` ones that are `gap` apart and lie from `low` to `high`."""
    steps = gap * np.arange(len(wanted))
    # Without the gaps, the positions need only rise. The mean of the two envelopes is the nearest rising sequence.
    packed = wanted - steps
    rising = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
    return np.asarray(np.clip(rising, low, high - steps[-1]) + steps)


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
