"""The colour scale of a heatmap's values."""

from __future__ import annotations

import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize, TwoSlopeNorm, to_hex
from numpy.typing import NDArray

from fasthclust._input import FloatArray
from fasthclust.plot._model.colors import Key, Scale, Swatches, as_colormap
from fasthclust.plot._model.names import with_minus

_ABSENT_OR_PRESENT = LinearSegmentedColormap.from_list("absent_or_present", ["#eceef1", "#27364f"])
_MOST_LEVELS = 5
_BULK = 0.98
_GAP = 1.5  # the ratio of two distances from the centre at which the farther stands apart
_LEAST_BLOCK = 4
_EXTENDS = {(False, False): "neither", (True, False): "min", (False, True): "max", (True, True): "both"}


def value_scale(
    values: FloatArray,
    center: float | None,
    limits: tuple[float, float] | None,
    cmap: str | Colormap | None,
    title: str,
) -> Scale:
    """A diverging scale about `center`, or about zero if the values are centred, and otherwise a sequential one."""
    if np.isnan(values).all():
        values = np.zeros((1, 1))
    if limits is not None and not (np.shape(limits) == (2,) and -np.inf < limits[0] < limits[1] < np.inf):
        raise ValueError(f"limits must be the lowest and the highest value of the colour scale, not {limits!r}.")
    if center is not None and not (np.isfinite(center) and (limits is None or limits[0] < center < limits[1])):
        raise ValueError(f"center must be a number between the limits, not {center!r}.")
    if center is None and (_is_centred(values) if limits is None else limits[0] < 0 < limits[1]):
        center = 0.0
    low, high = _robust_limits(values, center) if limits is None else limits
    is_even = center is None or np.isclose(center - low, high - center, atol=0)
    norm = Normalize(low, high) if is_even or center is None else TwoSlopeNorm(center, low, high)
    if cmap is None and center is None and _few_levels(values) == [0, 1]:
        cmap = _ABSENT_OR_PRESENT
    colors = as_colormap(("viridis" if center is None else "RdBu_r") if cmap is None else cmap)
    return Scale(title, colors, norm, _EXTENDS[bool(np.nanmin(values) < low), bool(np.nanmax(values) > high)])


def value_key(values: FloatArray, scale: Scale) -> Key:
    """A table of a few whole numbers, such as mutation calls, is explained by swatches rather than by a bar."""
    levels = _few_levels(values)
    if not levels:
        return scale
    names = tuple(with_minus(str(level)) for level in levels)
    colors = scale.cmap(scale.norm(np.array(levels, dtype=float)), bytes=True) / 255
    return Swatches(scale.title, names, tuple(map(to_hex, colors)))


def _few_levels(values: FloatArray) -> list[int]:
    """The distinct values, if they are few, whole and repeated often."""
    for part in (values.flat[:1000], values):
        levels = np.unique(part[~np.isnan(part)])
        if len(levels) > min(_MOST_LEVELS, values.size / 10) or (levels != levels.round()).any():
            return []
    return [int(level) for level in levels]


def _reach(distances: FloatArray) -> float:
    """How far the positive `distances` go, without a few outliers or the last 2% of a tail.

    Values beyond a gap do count if they form blocks of the table, however small a share of it those are.
    """
    positive = distances[distances > 0]
    if not len(positive):
        return 0.0
    reach = np.quantile(positive, _BULK, method="lower")
    tail = np.sort(np.r_[reach, positive[positive > reach]])
    gaps = np.flatnonzero(tail[1:] > _GAP * tail[:-1])
    if len(gaps) and len(blocks := distances[_in_blocks(distances > tail[gaps[0]])]):
        reach = np.quantile(blocks, _BULK, method="lower")
    return float(tail[-1] if tail[-1] <= _GAP * reach else reach)


def _in_blocks(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The marked cells that share both their row and their column with another, unless most are strays."""
    together = marked & (marked.sum(axis=0) > 1) & (marked.sum(axis=1, keepdims=True) > 1)
    diagonal = marked.trace() if marked.shape[0] == marked.shape[1] else 0
    return np.asarray(together & (together.sum() >= max(_LEAST_BLOCK, (marked.sum() - diagonal) / 2)))


def _is_centred(values: FloatArray) -> bool:
    """Whether the values lie on both sides of zero, in comparable number and size."""
    counts = sorted([np.count_nonzero(values < 0), np.count_nonzero(values > 0)])
    if not counts[0] or counts[0] < counts[1] / 9:
        return False
    reaches = sorted([_reach(-values), _reach(values)])
    return reaches[0] >= reaches[1] / 5


def _robust_limits(values: FloatArray, center: float | None) -> tuple[float, float]:
    if center is None:
        center = float(np.median(values[~np.isnan(values)]))
        low, high = center - _reach(center - values), center + _reach(values - center)
        # Adding a distance back can miss the extreme value that it came from by a rounding error.
        slack = 1e-9 * (high - low)
        least, greatest = float(np.nanmin(values)), float(np.nanmax(values))
        low, high = least if low - slack <= least else low, greatest if high + slack >= greatest else high
    else:
        reach = _reach(np.abs(values - center))
        low, high = center - reach, center + reach
    return (low, high) if low < high else (center - max(abs(center), 1) / 2, center + max(abs(center), 1) / 2)
