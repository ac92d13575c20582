"""The default colours. Each depends on its arguments alone, so figures agree without sharing any state."""

from __future__ import annotations

import zlib
from functools import lru_cache

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, ListedColormap, hsv_to_rgb, to_rgba_array

from fasthclust._input import FloatArray

INK = "#1a1a1a"
MISSING = "#bbbbbb"
UNASSIGNED = "#8c8c8c"

# Okabe and Ito's colours and two of Paul Tol's, in the ring whose neighbours differ most to colour-blind eyes.
_CATEGORIES = ("#0072b2", "#e69f00", "#882255", "#cc79a7", "#332288", "#56b4e9", "#009e73", "#d55e00")
# Far from those, so that clusters are not mistaken for the categories beside them, and from grey to colour-blind eyes.
_CLUSTERS = ("#6633cc", "#66a61e", "#b2182b", "#8888ee", "#ccbb44")
_RAMPS = ("Greens", "Purples", "Oranges", "Blues", "RdPu")

# Linear RGB as seen with full colour vision, protanopia and deuteranopia (Machado, Oliveira and Fernandes 2009).
_VISIONS = np.array(
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ]
)
_CANDIDATES = 2000
_MOST_CHOSEN = 60


def rgb(colors: object) -> FloatArray:
    """One colour or several, as rows of red, green and blue."""
    return np.asarray(to_rgba_array(colors)[:, :3], dtype=np.float64)  # type: ignore[arg-type]


def lightness(colors: FloatArray) -> FloatArray:
    """From 0 for black to 1 for white."""
    return np.asarray(colors[..., :3] @ np.array([0.299, 0.587, 0.114]))


def cluster_colors(count: int) -> FloatArray:
    """Distinct colours for the clusters 1 to `count`. More clusters leave the first colours as they are."""
    return _extended(_CLUSTERS, count)


def category_colors(count: int, first_name: str) -> FloatArray:
    """Distinct colours for a variable's categories.

    The first category's name picks the start in the ring, so that variables differ from each other, and each looks
    the same wherever it stands in a figure.
    """
    colors = _extended(_CATEGORIES, max(count, len(_CATEGORIES)))
    colors[: len(_CATEGORIES)] = np.roll(colors[: len(_CATEGORIES)], -_pick(first_name, len(_CATEGORIES)), axis=0)
    return colors[:count]


def free_colors(taken: list[str], own: list[str], count: int) -> FloatArray:
    """Up to `count` colours to go with a variable's `own`: the rest of the ring, and then those farthest from all."""
    ring = [color for color in _CATEGORIES if color not in taken and color not in own]
    others = tuple(dict.fromkeys([*_CLUSTERS, *_CATEGORIES, *taken]))
    room = _MOST_CHOSEN - len({*others, *own})
    base = tuple(dict.fromkeys([*own, *ring]))
    if count <= len(ring) or room <= 0:
        return rgb(ring)[:count]
    return np.concatenate([rgb(ring), np.rint(255 * _farthest_first(base, others)[len(base) :][:room]) / 255])[:count]


def ramp(name: str) -> Colormap:
    """A one-hue scale for the continuous variable of this name, without the shades too pale to write in."""
    return ListedColormap(matplotlib.colormaps[_RAMPS[_pick(name, len(_RAMPS))]](np.linspace(0.33, 1, 192)))


def _pick(name: str, choices: int) -> int:
    return zlib.crc32(name.encode()) % choices


def _extended(base: tuple[str, ...], count: int) -> FloatArray:
    if count <= len(base):
        return rgb(base)[:count]
    rest = _spread_colors(_CANDIDATES, max(count - _MOST_CHOSEN, 0))
    return np.concatenate([_farthest_first(base), rest])[:count]


def _spread_colors(start: int, count: int) -> FloatArray:
    """Colours from a low-discrepancy sequence, none of them near grey, black or white."""
    unit = np.arange(start, start + count)[:, None] * np.array([0.8191725134, 0.6710436067, 0.5497004779]) % 1
    colors = hsv_to_rgb([0, 0.3, 0.4] + unit * [1, 0.42, 0.48])
    return np.asarray(colors * np.minimum(0.66 / lightness(colors), 1)[:, None])


@lru_cache
def _farthest_first(base: tuple[str, ...], others: tuple[str, ...] = ()) -> FloatArray:
    """`base`, then in turn the colour that is farthest from all before it for the eye that sees it worst.

    `others` belong to other variables, with legends of their own, and need be only a third as far.
    """
    taken = rgb([*others, INK, MISSING, UNASSIGNED, "white", *base])
    colors = np.concatenate([taken, _spread_colors(0, _CANDIDATES)])
    seen = np.clip(colors**2.2 @ _VISIONS.transpose(0, 2, 1), 0, 1) ** (1 / 2.2)
    chosen = list(range(len(taken)))
    nearest = np.full(len(colors), np.inf)
    for step in range(len(taken) - len(base) + _MOST_CHOSEN):
        if step == len(chosen):
            chosen.append(int(nearest.argmax()))
        distances = np.linalg.norm(seen - seen[:, [chosen[step]]], axis=2).min(axis=0)
        nearest = np.minimum(nearest, 3 * distances if step < len(others) else distances)
    return colors[chosen[-_MOST_CHOSEN:]]
