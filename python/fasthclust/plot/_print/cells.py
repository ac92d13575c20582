"""Grids of coloured cells that are averaged, never dropped, when there are more cells than pixels."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray

from fasthclust._input import FloatArray
from fasthclust.plot._model.colors import Scale
from fasthclust.plot._model.geometry import Spans

_VECTOR_DPI = 300


def cells_of_pixels(spans: Spans, edges: FloatArray) -> NDArray[np.intp]:
    """For each pixel between `edges`, the range of the cells that it shows, which is empty in a gap.

    A pixel shows the cells whose centres it holds or, if there are none, the cell that holds its own centre.
    """
    low, high = np.minimum(edges[:-1], edges[1:]), np.maximum(edges[:-1], edges[1:])
    ranges = np.asarray(np.searchsorted((spans.start + spans.stop) / 2, np.c_[low, high]))
    middle = (low + high) / 2
    under = np.searchsorted(spans.start, middle, side="right") - 1
    within = (ranges[:, 0] == ranges[:, 1]) & (under >= 0) & (middle <= spans.stop[under] + 1e-9)
    ranges[within] = under[within, None] + [0, 1]
    return ranges


def block_means(values: FloatArray, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> FloatArray:
    """The mean of the values present in each range of rows and range of columns, or NaN if there are none."""
    present = ~np.isnan(values)
    totals, counts = np.where(present, values, 0), present.astype(float)
    for ranges in (rows, columns):
        # Of the sums between consecutive bounds, every second one is a range. The padding lets a range end last.
        padding = np.zeros((1, *totals.shape[1:]))
        totals, counts = (
            np.add.reduceat(np.concatenate([part, padding]), ranges.ravel())[::2].swapaxes(0, 1)
            for part in (totals, counts)
        )
    return totals / np.where(counts > 0, counts, np.nan)


class Cells(AxesImage):
    """An image of numbers on a `scale`, or of RGB colours, that is resampled for the pixels of each drawing."""

    def __init__(self, ax: Axes, values: FloatArray, rows: Spans, columns: Spans, scale: Scale | None = None) -> None:
        extent = (columns.start[0], columns.stop[-1], rows.stop[-1], rows.start[0])
        super().__init__(ax, interpolation="none", origin="upper", extent=extent)
        if scale is not None:
            self.set(cmap=scale.cmap, norm=scale.norm)
        self.set_data(values)
        self._rows, self._columns = rows, columns
        self._frame = ax

    def make_image(self, renderer: Any, magnification: float = 1.0, unsampled: bool = False) -> Any:
        """Vector formats ask for an `unsampled` image, and scale it themselves."""
        box = self._frame.bbox
        if unsampled:
            magnification = max(renderer.get_image_magnification(), _VECTOR_DPI / 72)
        else:
            box = Bbox(np.rint(box.get_points() * magnification) / magnification)
        width, height = np.maximum(np.rint(np.multiply(box.size, magnification)), 1).astype(int)
        # Both kinds of renderer take the bottom row first.
        rows = cells_of_pixels(self._rows, np.linspace(*self._frame.get_ylim(), height + 1))
        columns = cells_of_pixels(self._columns, np.linspace(*self._frame.get_xlim(), width + 1))
        return self._pixels(rows, columns), box.x0, box.y0, Affine2D().scale(box.width / width, box.height / height)

    def _pixels(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.uint8]:
        rows, row_of_pixel = np.unique(rows, axis=0, return_inverse=True)
        columns, column_of_pixel = np.unique(columns, axis=0, return_inverse=True)
        values: FloatArray = np.ma.asarray(self.get_array()).filled(np.nan)
        if values.ndim == 2:
            # An outlier weighs no more in a mean than it shows in a cell of its own.
            values = np.clip(values, *self.get_clim())
        means = block_means(values, rows, columns)
        colors = self.to_rgba(means if values.ndim == 2 else np.nan_to_num(means).clip(0, 1), bytes=True)
        colors[rows[:, 0] == rows[:, 1]] = colors[:, columns[:, 0] == columns[:, 1]] = (255, 255, 255, 0)
        return np.asarray(colors.take(column_of_pixel.ravel(), axis=1).take(row_of_pixel.ravel(), axis=0))
