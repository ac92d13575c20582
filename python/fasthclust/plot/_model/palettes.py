"""The default colours. Each depends on its arguments alone, so figures agree without sharing any state."""

from __future__ import annotations

import re
import zlib
from functools import lru_cache

import matplotlib
import numpy as np
from matplotlib.colors import CSS4_COLORS, Colormap, ListedColormap, to_rgba_array

from fasthclust._input import FloatArray

INK = "#1a1a1a"
MISSING = "#bbbbbb"
UNASSIGNED = "#8c8c8c"
CHART = "#66717e"

# Okabe and Ito's colours and two of Paul Tol's, in a ring whose neighbours differ in hue, also to colour-blind eyes.
_CATEGORIES = ("#0072b2", "#e69f00", "#882255", "#56b4e9", "#d55e00", "#009e73", "#332288", "#cc79a7")
# Any two clusters can be neighbours in a tree, so each has a hue of its own.
_CLUSTERS = ("#7a4fc9", "#5fa83a", "#c22e3a", "#27b9c4", "#d4b226", "#1f4e8c", "#f27fb2", "#7d5226")
# More of Tol's, for variables whose own colours are taken.
_SPARES = ("#44aa99", "#999933", "#ddcc77", "#cc6677", "#aa4499", "#ee8866", "#77aadd", "#bbcc33", "#ffaabb")
_RAMPS = ("Greens", "Purples", "Oranges", "RdPu")
_LAST_RAMP = "Blues"  # it looks like the low half of a heatmap

# Linear RGB as seen with full colour vision, protanopia and deuteranopia (Machado, Oliveira and Fernandes 2009).
_VISIONS = np.array(
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ]
)
# From linear RGB to Oklab (Ottosson 2020), in which equal distances look about equally large.
_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_TO_OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])
_FEW_WEIGHTS, _MANY_WEIGHTS = (1, 1.2, 1.2), (1, 2.5, 2.5)  # of the distance for each kind of vision
_AXIS_WEIGHTS = np.array([0.7, 1, 1])  # two shades of one hue look related, and categories are not

CLEARLY_APART = 0.11
MOST_CHOSEN = 60
_SAMPLED = 4000
_PREFERENCE = 1.3  # for the published colours


def rgb(colors: object) -> FloatArray:
    """One colour or several, as rows of red, green and blue."""
    return np.asarray(to_rgba_array(colors)[:, :3], dtype=np.float64)  # type: ignore[arg-type]


def lightness(colors: FloatArray) -> FloatArray:
    """From 0 for black to 1 for white."""
    return np.asarray(colors[..., :3] @ np.array([0.299, 0.587, 0.114]))


def named_color(name: object) -> FloatArray | None:
    """The colour that a hex code or a name of CSS stands for. R's shades, as in "sienna3", are approximated."""
    text = name.lower() if isinstance(name, str) else ""
    stem, number = text.rstrip("0123456789"), re.search(r"\d{1,3}$", text)
    if text in CSS4_COLORS or re.fullmatch(r"#[0-9a-f]{6}([0-9a-f]{2})?", text):
        return rgb(text).ravel()
    if stem in ("grey", "gray") and number and int(number[0]) <= 100:
        return np.full(3, int(number[0]) / 100)
    if stem in CSS4_COLORS and text[len(stem) :] in ("1", "2", "3", "4"):
        color = rgb(stem)[0]
        return np.asarray(color / (color.max() or 1) * (1, 0.932, 0.804, 0.548)[int(text[-1]) - 1])
    return None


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


def ramps(name: str) -> list[Colormap]:
    """One-hue scales without the shades too pale to write in. The first is that of the variable of this name."""
    hues = [*np.roll(_RAMPS, -_pick(name, len(_RAMPS))).tolist(), _LAST_RAMP]
    return [ListedColormap(matplotlib.colormaps[hue](np.linspace(0.3, 1, 192)), name=hue) for hue in hues]


def clearance(colors: FloatArray, beside: FloatArray, elsewhere: FloatArray, factor: float = 2) -> FloatArray:
    """How far each colour is from those `beside` it, or `factor` times as far from those `elsewhere`."""
    seen = _seen(colors)[:, :1]
    near, far = (_distances(seen, _seen(others)[:, :1]).min(axis=1, initial=np.inf) for others in (beside, elsewhere))
    return np.asarray(np.minimum(near, factor * far))


def free_colors(count: int, own: FloatArray, beside: FloatArray, elsewhere: FloatArray) -> FloatArray:
    """Colours to go with a variable's `own`: in turn, the one with most clearance, for the eye that sees it worst."""
    colors = _candidates()
    seen = _seen(colors)
    weights = np.where(np.arange(len(colors)) < len(_CATEGORIES + _SPARES), _PREFERENCE, 1)
    # A few categories must differ most among themselves, and nearly as much to colour-blind eyes. Among many, that
    # would leave only blues and yellows.
    total = count + len(own)
    within = min(0.25 + 0.08 * total, 1) * np.array(_FEW_WEIGHTS if total <= len(_CATEGORIES) else _MANY_WEIGHTS)
    to_others = clearance(colors, np.concatenate([beside, rgb([INK, MISSING, UNASSIGNED, "white"])]), elsewhere, 5)
    room = np.minimum(to_others, _distances(seen, _seen(own), within).min(axis=1, initial=np.inf))
    chosen = []
    for _ in range(count):
        chosen.append(int((weights * room).argmax()))
        room = np.minimum(room, _distances(seen, seen[chosen[-1:]], within)[:, 0])
    return colors[chosen]


def _pick(name: str, choices: int) -> int:
    return zlib.crc32(name.encode()) % choices


def _extended(base: tuple[str, ...], count: int) -> FloatArray:
    if count <= len(base):
        return rgb(base)[:count]
    rest = 0.1 + 0.7 * _spread_colors(_SAMPLED, max(count - MOST_CHOSEN, 0))
    return np.concatenate([rgb(base), _chosen_after(base), rest])[:count]


@lru_cache
def _chosen_after(base: tuple[str, ...]) -> FloatArray:
    other_set = rgb(_CLUSTERS if base == _CATEGORIES else _CATEGORIES)
    return free_colors(MOST_CHOSEN - len(base), rgb(base), np.empty((0, 3)), other_set)


def _spread_colors(start: int, count: int) -> FloatArray:
    """Colours from a low-discrepancy sequence."""
    return np.asarray(np.arange(start, start + count)[:, None] * np.array([0.8191725, 0.6710436, 0.5497005]) % 1)


@lru_cache
def _candidates() -> FloatArray:
    """The published colours, and then others that are neither grey nor glaring, and neither very dark nor very pale."""
    colors = np.rint(255 * _spread_colors(0, _SAMPLED)) / 255
    light, a, b = _seen(colors)[:, 0].T
    chroma = np.hypot(a, b)
    return np.concatenate(
        [rgb(_CATEGORIES + _SPARES), colors[(light > 0.48) & (light < 0.82) & (chroma > 0.07) & (chroma < 0.16)]]
    )


def _seen(colors: FloatArray) -> FloatArray:
    """The place in Oklab of each colour, for each kind of vision."""
    linear = np.clip(np.einsum("vij,nj->nvi", _VISIONS, colors**2.2), 0, 1)
    return np.asarray(np.cbrt(linear @ _TO_CONES.T) @ _TO_OKLAB.T)


def _distances(first: FloatArray, second: FloatArray, weights: float | FloatArray = 1) -> FloatArray:
    gaps = np.linalg.norm((first[:, None] - second) * _AXIS_WEIGHTS, axis=3)
    return np.asarray((gaps * weights).min(axis=2))
