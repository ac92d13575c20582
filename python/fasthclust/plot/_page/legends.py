"""The page's legends, as HTML in which every text of the user's is escaped."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

import numpy as np
from matplotlib.colors import to_hex

from fasthclust.plot._model.colors import Key, Scale, Swatches

_BAR_HEIGHT = 96
_STOPS = 32


def legends(keys: Sequence[Key]) -> str:
    return "".join(
        f'<div style="margin-bottom: 14px"><div style="font-weight: 600; margin-bottom: 3px">{escape(key.title)}</div>'
        f"{_color_bar(key) if isinstance(key, Scale) else _swatches(key.abridged())}</div>"
        for key in keys
    )


def _swatches(key: Swatches) -> str:
    shape = f"flex: none; width: 12px; height: {3 if key.lines else 12}px; box-shadow: inset 0 0 1px #0004"
    return "".join(
        f'<div style="display: flex; align-items: center; gap: 6px"><span style="{shape}; background: {color}"></span>'
        f"{escape(name)}</div>"
        for name, color in zip(key.names, key.colors, strict=True)
    )


def _color_bar(key: Scale) -> str:
    stops = ", ".join(map(to_hex, key.cmap(np.linspace(0, 1, _STOPS))))
    ticks, names = key.ticks(5)
    marks = "".join(
        f'<span style="position: absolute; left: 18px; top: {1 - place:.1%}; transform: translateY(-50%)">{name}</span>'
        for place, name in zip(np.asarray(key.norm(ticks)), names, strict=True)
    )
    shape = f"position: relative; width: 12px; height: {_BAR_HEIGHT}px; margin: 8px 0; white-space: nowrap"
    return f'<div style="{shape}; background: linear-gradient(to top, {stops})">{marks}</div>'
