"""Round numbers for an axis or a colour bar."""

from __future__ import annotations

import numpy as np
from matplotlib.ticker import MaxNLocator

from fasthclust._input import FloatArray
from fasthclust.plot._model.names import with_minus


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
